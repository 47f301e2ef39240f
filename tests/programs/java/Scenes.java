import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;

/** Java for the profiler to watch, on JDK 8 and later: java Scenes SCENE [ARGUMENT] */
public class Scenes {
    static final long WAIT_MILLIS = 1000;
    static volatile long sink;

    static void burn(long millis) {
        for (long end = System.nanoTime() + millis * 1000000; System.nanoTime() < end; ) {
            for (int i = 0; i < 10000; i++) {
                sink = sink * 31 + i;
            }
        }
    }

    /** Prints all that the program can see of how it was started. */
    static void self() {
        System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments() + " "
                + System.getenv("JAVA_TOOL_OPTIONS") + " " + System.getenv("JDK_JAVA_OPTIONS"));
        burn(500);
    }

    static Object sleeps() throws Exception {
        Thread.sleep(WAIT_MILLIS);
        return null;
    }

    static Object parks() {
        LockSupport.parkNanos(WAIT_MILLIS * 1000000);
        return null;
    }

    static Object waitsForNotice() throws Exception {
        final Object monitor = new Object();
        synchronized (monitor) {
            monitor.wait(WAIT_MILLIS);
        }
        return null;
    }

    static synchronized Object entersMonitor() {
        return null;
    }

    static Object selects(Selector selector) throws Exception {
        return selector.select(WAIT_MILLIS);
    }

    static Object accepts(ServerSocket server) throws Exception {
        try {
            return server.accept();
        } catch (SocketTimeoutException expected) {
            return null;
        }
    }

    static Object reads(Pipe pipe) throws Exception {
        return pipe.source().read(ByteBuffer.allocate(1));
    }

    /** The thread prints a line if its wait fails, or ends before the others'. */
    static Thread waiter(String name, long start, Callable<Object> wait) {
        final Thread thread = new Thread(() -> {
            try {
                wait.call();
            } catch (Exception failure) {
                System.out.println(name + ": " + failure);
            }
            if (System.nanoTime() - start < (WAIT_MILLIS - 10) * 1000000) {
                System.out.println(name + " woke early");
            }
        }, "the waiter that " + name);
        thread.start();
        return thread;
    }

    static void waits() throws Exception {
        final List<Thread> threads = new ArrayList<>();
        final Pipe pipe = Pipe.open();
        final Selector selector = Selector.open();
        final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        server.setSoTimeout((int) WAIT_MILLIS);
        final long start = System.nanoTime();

        synchronized (Scenes.class) {
            threads.add(waiter("sleeps", start, () -> sleeps()));
            threads.add(waiter("parks", start, () -> parks()));
            threads.add(waiter("waitsForNotice", start, () -> waitsForNotice()));
            threads.add(waiter("entersMonitor", start, () -> entersMonitor()));
            threads.add(waiter("selects", start, () -> selects(selector)));
            threads.add(waiter("accepts", start, () -> accepts(server)));
            threads.add(waiter("reads", start, () -> reads(pipe)));
            Thread.sleep(WAIT_MILLIS);
        }
        pipe.sink().write(ByteBuffer.allocate(1));
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static long shortNap() throws Exception {
        final long start = System.nanoTime();
        Thread.sleep(10);
        return System.nanoTime() - start;
    }

    static long longNap() throws Exception {
        final long start = System.nanoTime();
        Thread.sleep(30);
        return System.nanoTime() - start;
    }

    /** Two waits whose native frames are the same, at the same addresses. */
    static void naps() throws Exception {
        long inShort = 0;
        long inLong = 0;
        for (int i = 0; i < 50; i++) {
            inShort += shortNap();
            inLong += longNap();
        }
        System.out.println("Scenes.shortNap " + inShort / 1e9 + "\nScenes.longNap " + inLong / 1e9);
    }

    static void \uD842\uDFB7field() {
        burn(300);
    }

    static long inLambda(long millis) {
        burn(millis);
        return millis;
    }

    /** With an argument, another lambda is made first, and takes the JVM's next number. */
    static void lambdas(boolean anotherFirst) {
        if (anotherFirst) {
            ((Runnable) () -> sink++).run();
        }
        ((LongUnaryOperator) Scenes::inLambda).applyAsLong(300);
    }

    static void descend(int depth, boolean yields) {
        if (depth > 0) {
            descend(depth - 1, yields);
        } else if (yields) {
            Thread.yield();
            afterYield();
        } else {
            beforeYield();
        }
        sink++;
    }

    static void beforeYield() {
        burn(300);
    }

    static void afterYield() {
        burn(2);
    }

    static void inVirtualThread() {
        descend(30, false);
        for (int i = 0; i < 200; i++) {
            descend(30, true);
        }
    }

    static void virtual() throws Exception {
        final Runnable task = Scenes::inVirtualThread;
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task))
                .join();
    }

    static void virtualTasks() throws Exception {
        for (int round = 0; round < 4; round++) {
            final ExecutorService pool = (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            for (int i = 0; i < 200000; i++) {
                pool.execute(Thread::yield);
            }
            pool.shutdown();
            pool.awaitTermination(1, TimeUnit.MINUTES);
        }
    }

    static void burnAndPrintLine() {
        System.out.println("Scenes.java:" + new Throwable().getStackTrace()[1].getLineNumber());
        burn(100);
    }

    /** The loop's last step goes back by several lines, which HotSpot stores in a longer form. */
    static void lines() {
        for (int i = 0; i < 1; i++, burnAndPrintLine()) {
            sink++;
            burnAndPrintLine();
        }
        burnAndPrintLine();
    }

    static long kilobytes(String row) throws Exception {
        for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
            if (line.startsWith(row)) {
                return Long.parseLong(line.replaceAll("\\D", ""));
            }
        }
        throw new IllegalArgumentException(row);
    }

    static class Loader extends ClassLoader {
        void load(byte[] code) throws Exception {
            defineClass("Job", code, 0, code.length).getConstructor().newInstance();
        }
    }

    /** Loads Job.class over and over. Prints the growth and the address space, in kilobytes. */
    static void reloads() throws Exception {
        final byte[] code = Files.readAllBytes(Paths.get("Job.class"));
        long early = 0;
        for (int i = 1; i <= 2500; i++) {
            new Loader().load(code);
            if (i % 250 == 0) {
                System.gc();
            }
            if (i == 500) {
                early = kilobytes("RssAnon:");
            }
        }
        System.out.println(kilobytes("RssAnon:") - early + " " + kilobytes("VmPeak:"));
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "self": self(); break;
            case "waits": waits(); break;
            case "naps": naps(); break;
            case "lambdas": lambdas(arguments.length > 1); break;
            case "virtual": virtual(); break;
            case "virtualTasks": virtualTasks(); break;
            case "names": new Thread(Scenes::\uD842\uDFB7field, "\uD842\uDFB7").start(); break;
            case "lines": lines(); break;
            case "reloads": reloads(); break;
            default: throw new IllegalArgumentException(arguments[0]);
        }
    }
}
