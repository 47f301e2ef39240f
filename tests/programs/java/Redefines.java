import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;

/** An agent and its program: it runs Job, gives it the bytecode in a file, and runs it again. */
public class Redefines {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void before() {
        Job.run();
    }

    static void after() {
        Job.run();
    }

    public static void main(String[] arguments) throws Exception {
        before();
        instrumentation.redefineClasses(
                new ClassDefinition(Job.class, Files.readAllBytes(Paths.get(arguments[0]))));
        after();
    }
}
