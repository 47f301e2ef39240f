#include "lifecycle/run.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lifecycle/environment.h"
#include "lifecycle/file_name.h"
#include "lifecycle/identity.h"
#include "signal/base/descriptor.h"
#include "signal/base/intern.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/file/claim.h"
#include "signal/record/file/output.h"

#define VARIABLE "SAMPLER_RUN"

/* SAMPLER_RUN holds these numbers in this order, and then the place, with colons between. */
enum { RUN_ID, LEADER, START_NS, OUTPUT_HASH, DESCRIPTOR, NUMBER_COUNT };

/* The place is the file's path, or a pattern if DESCRIPTOR is 0: a file for each process. */
static uint64_t numbers[NUMBER_COUNT];
static BULKY char place[PATH_MAX];

/* What a pattern has expanded to. */
static BULKY char own_path[PATH_MAX];
static struct output_plan plan;

static uint64_t hash_of_output_setting(void)
{
    const char *output = environment_get("SAMPLER_OUTPUT");

    return output ? (uint32_t)intern_hash(0, bytes_of_text(output)) | 1 : 0;
}

uint64_t run_launcher_cpu_ns(void)
{
    const char *text = environment_get(VARIABLE);

    if (!text || text_read_number(&text, 10) != (uint64_t)getpid() || *text++ != ':')
        return 0;
    const uint64_t ns = text_read_number(&text, 10);
    return *text == '\0' && ns <= sys_time(CLOCK_PROCESS_CPUTIME_ID) ? ns : 0;
}

bool run_is_inherited(void)
{
    const char *text = environment_get(VARIABLE);
    struct sink copy = TEXT_IN(place);

    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        if (!text)
            return false;
        numbers[i] = text_read_number(&text, 10);
        text = *text == ':' ? text + 1 : NULL;
    }
    if (!text)
        return false;
    text_add(&copy, text);
    text_finish(&copy);
    const uint64_t hash = hash_of_output_setting();
    return hash == 0 || hash == numbers[OUTPUT_HASH];
}

static void announce_run(void)
{
    static BULKY char assignment[sizeof VARIABLE + NUMBER_COUNT * 21 + sizeof place];
    struct sink text = TEXT_IN(assignment);

    text_add(&text, VARIABLE "=");
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        text_add_number(&text, numbers[i], 10, 0);
        text_add(&text, ":");
    }
    text_add(&text, place);
    text_finish(&text);
    environment_put(assignment);
}

static void fill_in_plan(const struct settings *settings, bool handed_down)
{
    plan.run = (uint32_t)numbers[RUN_ID];
    plan.start_s = numbers[START_NS] / NS_PER_S;
    plan.rotate_ns = settings->rotate_ns;
    plan.keep = settings->keep;
    plan.handed_down = handed_down;
    plan.path = own_path;
}

static int open_current_file(void)
{
    return output_open(output_period_at(sys_time(CLOCK_REALTIME)));
}

static void name_own_file(struct sink *path)
{
    const struct process_record process = identity_of_process();

    file_name_expand(place, &process, plan.start_s, path);
}

static int open_own_file(void)
{
    struct sink path = TEXT_IN(own_path);

    name_own_file(&path);
    output_set_plan(&plan, -1);
    return path.failed ? ENAMETOOLONG : open_current_file();
}

/* The number may have been closed on the way here, and taken by another run's file. */
static bool is_our_file(int number)
{
    struct chunk_header header;

    return held_file_mark_of(number) != MARK_NONE &&
           (!rotation_read_header(number, 0, &header) || header.run == plan.run);
}

int run_join(const struct settings *settings)
{
    const int number = (int)numbers[DESCRIPTOR];

    if (!place[0])
        return ECANCELED;
    fill_in_plan(settings, number != 0);
    if (number == 0)
        return open_own_file();
    plan.path = place;
    const bool inherited = is_our_file(number);
    output_set_plan(&plan, inherited ? number : -1);
    return inherited ? 0 : open_current_file();
}

/* Go reads its environment from where the kernel put it, so its children get our descriptor but
 * not SAMPLER_RUN. They must not take the file that they share for an old one. */
static int find_inherited_descriptor(const struct stat *file)
{
    struct rlimit limit = {0};
    struct chunk_header header;
    struct stat status;

    getrlimit(RLIMIT_NOFILE, &limit);
    const int candidates[] = {DESCRIPTOR_LIMIT - 1, (int)limit.rlim_cur, (int)limit.rlim_cur - 1};
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        const struct descriptor same = {candidates[i], file->st_dev, file->st_ino};
        if (descriptor_is_intact(&same, &status) && held_file_mark_of(same.number) != MARK_NONE &&
            rotation_read_header(same.number, 0, &header)) {
            numbers[RUN_ID] = plan.run = header.run;
            numbers[LEADER] = 0;
            return same.number;
        }
    }
    return -1;
}

static int open_first_file(struct sink *path, bool is_default_name)
{
    const struct process_record process = identity_of_process();
    struct claim claim = {&process, is_default_name, plan.run};
    struct stat file;
    const int inherited = !plan.rotate_ns && stat(plan.path, &file) == 0 && S_ISREG(file.st_mode)
                              ? find_inherited_descriptor(&file)
                              : -1;

    if (plan.rotate_ns || inherited >= 0) {
        output_set_plan(&plan, inherited);
        return open_current_file();
    }

    const long opened = claim_open(&claim, path);
    numbers[RUN_ID] = plan.run = claim.run;
    output_set_plan(&plan, -1);
    const int error = output_adopt(opened);
    if (!error)
        claim_finish(&claim, held_file_number());
    return error;
}

int run_begin(const struct settings *settings, bool announce)
{
    const bool per_process = file_name_is_per_process(settings->output);
    struct sink pattern = TEXT_IN(place), path = TEXT_IN(own_path);

    numbers[LEADER] = (uint64_t)getpid();
    numbers[START_NS] = sys_time(CLOCK_REALTIME);
    numbers[OUTPUT_HASH] = hash_of_output_setting();
    numbers[RUN_ID] = (uint32_t)intern_hash(0, (struct bytes){numbers, sizeof numbers});
    fill_in_plan(settings, announce && !per_process);
    const bool is_default_name = file_name_resolve(settings->output, &pattern);
    name_own_file(&path);

    output_set_plan(&plan, -1);
    const int error =
        pattern.failed || path.failed ? ENAMETOOLONG : open_first_file(&path, is_default_name);

    numbers[DESCRIPTOR] = error || per_process ? 0 : (uint64_t)held_file_number();
    if (error)
        place[0] = '\0';
    else if (!per_process)
        memcpy(place, plan.path, strlen(plan.path) + 1);
    if (announce)
        announce_run();
    return error;
}

int run_after_fork(void)
{
    return numbers[DESCRIPTOR] == 0 ? open_own_file() : 0;
}

pid_t run_leader(void)
{
    return (pid_t)numbers[LEADER];
}

uint64_t run_start_ns(void)
{
    return numbers[START_NS];
}
