/* Debian's nginx, started by root: its master sleeps, and its workers cannot open the profile. */
#include <unistd.h>

#include "support/profiled.h"

#define GET "curl --noproxy '*' -sf --compressed --unix-socket nginx.sock http://localhost/page"

static void configure(void)
{
    shell_output("seq 100000 >page; mkdir -m 700 profiles; cat >nginx.conf <<EOF\n"
                 "daemon off; user nobody nogroup; worker_processes 2; pid nginx.pid; events {}\n"
                 "http { access_log off; gzip on; gzip_types *; gzip_comp_level 6;\n"
                 "$(printf '%%s_temp_path temporary;' client_body proxy fastcgi uwsgi scgi)\n"
                 "server { listen unix:$PWD/nginx.sock; root $PWD; } }\nEOF");
}

START_TEST(workers_follow_a_rotation_across_a_reload)
{
    SKIP_UNLESS(getuid() == 0, "nginx changes its user only if root starts it");
    configure();
    const struct outcome run = shell(
        "sampler record -o profiles --rotate 1s --keep 3 --clock %s -- /usr/sbin/nginx -p $PWD "
        "-e error.log -c nginx.conf & trap \"kill $!\" ERR; "
        "for try in $(seq 200); do " GET " >/dev/null && break; sleep 0.1; done; "
        "load() { for ((SECONDS = 0; SECONDS < 3;)); do " GET " | cmp - page; done; }; "
        "load; kill -HUP $!; load; kill -QUIT $!; trap - ERR; wait $!; cat error.log",
        _i ? "wall" : "auto");

    ck_assert_str_eq(run.out, "");
    ck_assert_str_eq(run.err, "");
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(shell_output("stat -c '%%u %%a' profiles/*"), "0 600\n0 600\n0 600\n");

    /* The newest file may have begun after the last request. */
    for (int file = 1; file <= 2; file++) {
        const json_t *report =
            shell_json("sampler report --json $(ls profiles/* | sed -n %dp)", file);
        ck_assert_double_gt(total_percent(report, "deflate"), 0);
        ck_assert_double_eq(number_at(report, "lost_samples"), 0);
    }
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("nginx");

    add_test_both_ways(add_profiling_case(suite, "nginx"),
                       workers_follow_a_rotation_across_a_reload);
    return suite;
}
