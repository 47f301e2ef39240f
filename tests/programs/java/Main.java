/** A program that spends its time in a dependency. Each class goes into a jar of its own. */
public class Main {
    public static void main(String[] arguments) {
        for (int i = 0; i < 100; i++)
            Table.crunch();
    }
}

class Table {
    static volatile long total;

    static void crunch() {
        for (int i = 0; i < 500_000; i++)
            total += i;
    }
}
