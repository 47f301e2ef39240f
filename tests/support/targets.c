#include "support/targets.h"

#include <stdio.h>

json_t *check_target(const char *source, int conditions, const char *variables)
{
    const char *file = strrchr(source, '/') + 1;
    const struct outcome run = shell("%s %s $STAGE/targets/%.*s", preloaded(conditions), variables,
                                     (int)strcspn(file, "."), file);
    const size_t length = strlen(run.out);

    ck_assert_msg(
        run.status == 0 && length >= 3 && strcmp(run.out + length - 3, "ok\n") == 0 && !run.err[0],
        "%s, conditions %d: status %d\n%s%s", file, conditions, run.status, run.out, run.err);
    if (strstr(run.out, "skipped: "))
        report_skipped(strstr(run.out, "skipped: ") + strlen("skipped: "));
    ck_assert_str_eq(shell_output("ls -d *.prof*"), "test.prof\n");

    json_t *report = report_of("");
    ck_assert_msg(number_at(report, "lost_samples") == 0, "%s, conditions %d: lost samples", file,
                  conditions);
    const char *names = shell_output("grep -oE 'burn_[a-z0-9_]+' \"$ROOT/%s\" | sort -u", source);
    char name[128];
    for (int used; sscanf(names, "%127s%n", name, &used) == 1; names += used)
        ck_assert_msg(seconds_in(report, name) >= LEAST_SECONDS, "%s, conditions %d: %s has %g s",
                      file, conditions, name, seconds_in(report, name));
    return report;
}
