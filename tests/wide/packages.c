/* Installed packages are modules and libraries, in real Python and Java programs; and a JVM's
 * own threads have roots. */
#include "support/shell.h"

#define PYTHON_SOURCES "$ROOT/tests/programs/python/"

START_TEST(the_default_report_names_a_flask_view)
{
    shell_output("cp " PYTHON_SOURCES "shop.py . && sampler record -- /usr/bin/python3 shop.py");

    assert_contains(shell_output("COLUMNS=120 sampler report"), "list_products");
    assert_contains(shell_output("sampler report --by module"), " jinja2 ");
    assert_contains(shell_output("sampler report --by line --own-code --focus Client.get |"
                                 "grep 'shop.py:[0-9]' | sed -n 1p"),
                    "list_products");
}

static const char *const patterns[] = {"tablelib", "'*/tablelib/*'", "site-packages/",
                                       "__init__.py"};

START_TEST(a_package_is_hidden_by_name_or_path)
{
    shell_output("mkdir -p site-packages/tablelib && echo 'def crunch():\n for i in range(99999): "
                 "i * i' > site-packages/tablelib/__init__.py && echo 'import tablelib, time\n"
                 "while time.process_time() < 0.3: tablelib.crunch()' > app.py && "
                 "PYTHONPATH=$PWD/site-packages sampler record -o a.prof -- /usr/bin/python3 app.py"
                 " && sampler export a.prof --format pprof -o a.pb.gz");

    assert_contains(shell_output("sampler report a.prof --flat"), "crunch");
    assert_contains(shell_output("sampler report a.pb.gz --by module"), " tablelib ");
    assert_lacks(shell_output("sampler report a.pb.gz --flat --own-code"), "crunch");
    for (int i = 0; i < COUNT(patterns); i++)
        assert_lacks(shell_output("sampler report a.prof --flat --hide %s", patterns[i]), "crunch");
}

static const char *const launches[] = {"-jar app.jar", "-Xcheck:jni -cp app.jar Main"};

START_TEST(a_dependency_jar_is_a_library_and_the_main_jar_is_not)
{
    shell_output("cp $PROGRAMS/java/jars/*.jar . && sampler record -- java %s", launches[_i]);
    const char *own = shell_output("sampler report --flat --own-code");

    assert_contains(shell_output("sampler report --by module"), " table-lib ");
    assert_contains(own, "Main.main");
    assert_lacks(own, "Table.crunch");
    assert_lacks(shell_output("sampler report --flat --hide table-lib-1.2.jar"), "Table.crunch");
}

START_TEST(the_collector_and_the_compilers_have_roots)
{
    shell_output("sampler record -- java -XX:+Use%sGC -Xcomp -XX:TieredStopAtLevel=1 "
                 "-cp $PROGRAMS/java/jars Main collect",
                 _i ? "G1" : "Serial");
    shell_output("sampler export --format pprof -o a.pb.gz");
    const char *stacks =
        shell_output("sampler export --format folded a.pb.gz | cut -d';' -f1,2 | sort -u");

    assert_contains(stacks, "[GC];");
    assert_contains(stacks, "[JIT compiler];");
    assert_lacks(stacks, "[GC];[GC]");
    assert_lacks(shell_output("sampler report --flat --focus '[GC]'"), "Main.main");
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("packages");
    TCase *tests = add_case(suite, "packages");

    tcase_add_test(tests, the_default_report_names_a_flask_view);
    tcase_add_test(tests, a_package_is_hidden_by_name_or_path);
    tcase_add_loop_test(tests, a_dependency_jar_is_a_library_and_the_main_jar_is_not, 0,
                        COUNT(launches));
    add_test_both_ways(add_case(suite, "roots"), the_collector_and_the_compilers_have_roots);
    return suite;
}
