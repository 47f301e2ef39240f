import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;

/** Hard work for a stack walker. Usage: Stress garbage|unloading|native SECONDS. Prints "ok". */
public class Stress {
    private static long deadline;

    private static boolean running() {
        return System.nanoTime() < deadline;
    }

    static void makeGarbage() {
        final Map<Integer, List<String>> kept = new HashMap<>();
        for (int i = 0; running(); i++) {
            final List<String> row = new ArrayList<>();
            for (int j = 0; j < 20; j++) {
                row.add("item " + i + j);
            }
            kept.put(i % 20000, row);
            try {
                kept.get(i % 3 == 0 ? -1 : i % 20000).size();
            } catch (NullPointerException expected) {
                continue; // the JVM gets here by way of SIGSEGV and deoptimisation
            }
        }
    }

    public static class Unloaded implements Runnable {
        static volatile long sum;

        @Override
        public void run() {
            for (int i = 0; i < 50000; i++) {
                sum += i;
            }
        }
    }

    private static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass("Stress$Unloaded", bytes, 0, bytes.length);
        }
    }

    static void unloadClasses() {
        try (InputStream file = Stress.class.getResourceAsStream("Stress$Unloaded.class")) {
            final byte[] bytes = file.readAllBytes();
            for (int i = 1; running(); i++) {
                ((Runnable) new Loader().define(bytes).getConstructor().newInstance()).run();
                if (i % 10 == 0) {
                    System.gc();
                }
            }
        } catch (Exception error) {
            error.printStackTrace();
            System.exit(1);
        }
    }

    static void compressNatively() {
        final byte[] input = new byte[1 << 16];
        new java.util.Random(1).nextBytes(input);
        final Deflater deflater = new Deflater();
        while (running()) {
            deflater.reset();
            deflater.setInput(input);
            deflater.finish();
            deflater.deflate(new byte[1 << 17]);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        deadline = System.nanoTime() + (long) (Double.parseDouble(arguments[1]) * 1e9);
        final Runnable work = arguments[0].equals("garbage") ? Stress::makeGarbage
                : arguments[0].equals("unloading") ? Stress::unloadClasses : Stress::compressNatively;
        final List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(new Thread(work, "a worker with a long name " + i));
            threads.get(i).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("ok");
    }
}
