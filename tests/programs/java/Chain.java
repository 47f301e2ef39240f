import java.io.File;
import java.util.function.IntUnaryOperator;

/**
 * Short calls of every kind, one inside another, so that most samples land in a frame that is half
 * built, or in a stub. Every true stack is step1;step2;... with none left out. It makes the file
 * "ready", and runs until there is a file "done".
 */
public class Chain {
    static final IntUnaryOperator[] WAYS = {Chain::step3, n -> step3(n), n -> step3(n + 1)};
    static final int[] FROM = new int[200];
    static volatile Object kept;

    static int step1(int n) {
        return step2(n, 1, 2, 3, 4, 5, 6, 7) + 1;
    }

    static int step2(int n, int a, int b, int c, int d, int e, int f, int g) {
        return WAYS[(n & 0xffff) % WAYS.length].applyAsInt(n) + a + b + c + d + e + f + g;
    }

    static synchronized int step3(int n) {
        try {
            return step4(n) + 1;
        } catch (IllegalStateException thrown) {
            return 0;
        }
    }

    static int step4(int n) {
        if (n % 4096 == 0) {
            throw new IllegalStateException();
        }
        return step5(n) + 1;
    }

    static int step5(int n) {
        return step6(n) + 1;
    }

    static int step6(int n) {
        final int[] copy = new int[n & 127];
        System.arraycopy(FROM, 1, copy, 0, copy.length);
        kept = copy;
        return n % 8 == 0 ? (int) Math.sin(n) + copy.hashCode() : n;
    }

    public static void main(String[] arguments) throws Exception {
        final Thread worker = new Thread(() -> {
            for (int n = 0; ; n++) {
                step1(n);
            }
        }, "a worker with a long name, \u00e9\u4e00");
        worker.setDaemon(true);
        worker.start();
        Thread.sleep(100);
        new File("ready").createNewFile();
        while (!new File("done").exists()) {
            Thread.sleep(20);
        }
    }
}
