import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.LockSupport;

/** As workloads/frame_loop.c: FrameLoop SECONDS PERIOD_US sleep|spin */
public final class FrameLoop {
    static volatile long sink;

    static void update(long end) {
        while (System.nanoTime() < end)
            for (int i = 0; i < 200; i++) sink += i;
    }

    static void render(long end) {
        while (System.nanoTime() < end)
            for (int i = 0; i < 200; i++) sink += i;
    }

    public static void main(String[] arguments) {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long length = Long.parseLong(arguments[0]) * 1000000000;
        long period = Long.parseLong(arguments[1]) * 1000;
        long busy = arguments[2].equals("spin") ? period : period / 2;
        long origin = System.nanoTime(), updating = 0, rendering = 0;

        for (long frame = origin; frame < origin + length; ) {
            long start = clock.getCurrentThreadCpuTime();
            update(frame + busy * 3 / 10);
            long middle = clock.getCurrentThreadCpuTime();
            render(frame + busy);
            updating += middle - start;
            rendering += clock.getCurrentThreadCpuTime() - middle;
            LockSupport.parkNanos(frame + period - System.nanoTime());
            frame = origin + (System.nanoTime() - origin) / period * period;
        }
        System.out.println("FrameLoop.update " + updating / 1e9);
        System.out.println("FrameLoop.render " + rendering / 1e9);
    }
}
