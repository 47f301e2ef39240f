import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** As workloads/lock_mix.c, for a "monitor", a "reentrant" lock or a "readwrite" one. */
public class Contends {
    static final Object monitor = new Object();
    static final Semaphore held = new Semaphore(0), passed = new Semaphore(0);
    static final long[] waited = new long[2];
    static Lock toHold, toAwait;
    static volatile int holder;

    static void keep(int number, int milliseconds) throws InterruptedException {
        holder = number;
        held.release();
        Thread.sleep(milliseconds);
    }

    static void hold(int number, int milliseconds) throws InterruptedException {
        if (toHold == null) {
            synchronized (monitor) {
                keep(number, milliseconds);
            }
        } else {
            toHold.lock();
            keep(number, milliseconds);
            toHold.unlock();
        }
        passed.acquire();
    }

    static void inLongHold() throws InterruptedException {
        hold(0, 120);
    }

    static void inShortHold() throws InterruptedException {
        hold(1, 60);
    }

    static void inWaiter() {
        final long start = System.nanoTime();
        if (toAwait == null) {
            synchronized (monitor) {
                waited[holder] += System.nanoTime() - start;
            }
        } else {
            toAwait.lock();
            waited[holder] += System.nanoTime() - start;
            toAwait.unlock();
        }
    }

    static void waitInTurn() {
        while (true) {
            held.acquireUninterruptibly();
            inWaiter();
            passed.release();
        }
    }

    static synchronized void inCondition() {
        try {
            while (true) {
                Contends.class.wait(100);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void start(Runnable body) {
        final Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] arguments) throws InterruptedException {
        if (arguments[0].equals("reentrant")) {
            toHold = toAwait = new ReentrantLock();
        } else if (arguments[0].equals("readwrite")) {
            final ReentrantReadWriteLock both = new ReentrantReadWriteLock();
            toHold = both.writeLock();
            toAwait = both.readLock();
        }
        start(Contends::waitInTurn);
        start(Contends::inCondition);
        for (int i = 0; i < 10; i++) {
            inLongHold();
            inShortHold();
        }
        System.out.println("Contends.inWaiter " + (waited[0] + waited[1]) / 1e9 + " 0");
        System.out.println("Contends.inLongHold " + waited[0] / 1e9 + " 0");
        System.out.println("Contends.inShortHold " + waited[1] / 1e9 + " 0");
    }
}
