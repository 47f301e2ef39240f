import java.io.File;

/** Two threads deadlock on monitors, and the main one then makes the file "ready". */
public class Stuck {
    static final java.util.concurrent.Phaser BOTH_HOLD = new java.util.concurrent.Phaser(2);

    static void takeBoth(Object first, Object second) {
        synchronized (first) {
            BOTH_HOLD.arriveAndAwaitAdvance();
            synchronized (second) {
                System.out.println("no deadlock");
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Object one = new Object(), two = new Object();
        Thread left = new Thread(() -> takeBoth(one, two), "the left-hand thread");
        Thread right = new Thread(() -> takeBoth(two, one), "right");
        left.start();
        right.start();
        while (left.getState() != Thread.State.BLOCKED || right.getState() != Thread.State.BLOCKED)
            Thread.sleep(10);
        new File("ready").createNewFile();
        Thread.sleep(100_000);
        System.exit(1);
    }
}
