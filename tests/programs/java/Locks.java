import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Contends for two monitors, from one compiled method, and prints the seconds spent on each. */
public class Locks {
    static final Object brief = new Object(), lasting = new Object();
    static final AtomicLong onBrief = new AtomicLong(), onLasting = new AtomicLong();
    static volatile boolean isOver;
    static long entries;

    static void enterBrief() {
        synchronized (brief) {
            entries++;
        }
    }

    static void enterLasting() {
        synchronized (lasting) {
            entries++;
        }
    }

    static void enterBoth() {
        final long start = System.nanoTime();
        enterBrief();
        final long between = System.nanoTime();
        enterLasting();
        onLasting.addAndGet(System.nanoTime() - between);
        onBrief.addAndGet(between - start);
    }

    static void contend() {
        while (!isOver) {
            enterBoth();
            LockSupport.parkNanos(100000);
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 20000; i++) {
            enterBoth();
        }
        final Thread contender = new Thread(Locks::contend);
        onBrief.set(0);
        onLasting.set(0);
        contender.start();
        for (int i = 0; i < 40; i++) {
            synchronized (brief) {
                Thread.sleep(8);
            }
            Thread.sleep(1);
            synchronized (lasting) {
                Thread.sleep(24);
            }
            Thread.sleep(1);
        }
        isOver = true;
        contender.join();
        System.out.println("Locks.enterBrief " + onBrief.get() / 1e9);
        System.out.println("Locks.enterLasting " + onLasting.get() / 1e9);
    }
}
