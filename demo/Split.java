import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;

/**
 * split.c in Java: three identical busy methods, called at random 40%, 50% and 10% of the time.
 *
 * <pre>java Split [SECONDS [SLICE_MILLISECONDS]]</pre>
 *
 * With no time limit it runs until Ctrl-C. It then prints the split that it really ran.
 */
public class Split {
    private static final String[] NAMES = {"firstMethod", "secondMethod", "thirdMethod"};
    private static final long[] spentNanos = new long[NAMES.length];
    private static long sliceMillis = 500;

    static void firstMethod() {
        final long end = System.currentTimeMillis() + sliceMillis;
        while (System.currentTimeMillis() < end) {}
    }

    static void secondMethod() {
        final long end = System.currentTimeMillis() + sliceMillis;
        while (System.currentTimeMillis() < end) {}
    }

    static void thirdMethod() {
        final long end = System.currentTimeMillis() + sliceMillis;
        while (System.currentTimeMillis() < end) {}
    }

    private static void printSplit() {
        final double total = spentNanos[0] + spentNanos[1] + spentNanos[2];
        for (int i = 0; i < NAMES.length; i++) {
            System.out.printf(java.util.Locale.ROOT, "Split.%-12s %7.3f s %5.1f%%%n", NAMES[i],
                    spentNanos[i] / 1e9, 100 * spentNanos[i] / total);
        }
    }

    public static void main(String[] arguments) {
        final double seconds = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 1e18;
        if (arguments.length > 1) {
            sliceMillis = Long.parseLong(arguments[1]);
        }
        final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        final Random dice = new Random();
        Runtime.getRuntime().addShutdownHook(new Thread(Split::printSplit));

        for (long total = 0; total < seconds * 1e9; ) {
            final int roll = dice.nextInt(100);
            final int chosen = roll < 40 ? 0 : roll < 90 ? 1 : 2;
            final long start = clock.getCurrentThreadCpuTime();
            if (chosen == 0) {
                firstMethod();
            } else if (chosen == 1) {
                secondMethod();
            } else {
                thirdMethod();
            }
            final long took = clock.getCurrentThreadCpuTime() - start;
            spentNanos[chosen] += took;
            total += took;
        }
    }
}
