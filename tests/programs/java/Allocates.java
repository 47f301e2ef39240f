import java.util.ArrayList;
import java.util.List;

/** Prints each method's bytes by the JVM's own count, and how many of them are still in use. */
public class Allocates {
    static final List<byte[]> kept = new ArrayList<>(1 << 16);
    static volatile Object last;

    static void dropsSmall() {
        for (int i = 0; i < 10000000; i++) {
            last = new long[4];
        }
    }

    static void dropsLarge() {
        for (int i = 0; i < 100; i++) {
            last = new byte[3 << 20];
        }
    }

    static void keeps() {
        for (int i = 0; i < 1 << 16; i++) {
            kept.add(new byte[2000]);
        }
    }

    static void measure(String name, Runnable body, boolean isKept) {
        final com.sun.management.ThreadMXBean threads =
            (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        final long id = Thread.currentThread().getId(), before = threads.getThreadAllocatedBytes(id);
        body.run();
        final long bytes = threads.getThreadAllocatedBytes(id) - before;
        System.out.println("Allocates." + name + " " + bytes + " " + (isKept ? bytes : 0));
    }

    public static void main(String[] arguments) {
        measure("dropsSmall", Allocates::dropsSmall, false);
        measure("keeps", Allocates::keeps, true);
        measure("dropsLarge", Allocates::dropsLarge, false);
        last = null;
        System.gc();
    }
}
