/** A program that spends its time in a dependency. Each class goes into a jar of its own. */
public class Main {
    public static void main(String[] arguments) {
        for (int i = 0; i < 100; i++) {
            if (arguments.length == 0)
                Table.crunch();
            else if (i % 3 == 0)
                System.gc();
        }
    }
}

class Table {
    static volatile long total;

    static void crunch() {
        for (int i = 0; i < 500_000; i++)
            total += i;
    }
}
