#include "lifecycle/node.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lifecycle/environment.h"
#include "lifecycle/identity.h"
#include "signal/record/perf_map_file.h"
#include "signal/state/session.h"

/* v8::V8::SetFlagsFromString and v8::V8::GetVersion, which Node.js exports for its add-ons. */
#define SET_FLAGS "_ZN2v82V818SetFlagsFromStringEPKc"
#define GET_VERSION "_ZN2v82V810GetVersionEv"

/* In hundredths. V8 complains on stderr of a flag that it does not know. */
enum { OLDEST_V8 = 901, FIRST_V8_WITH_SHORT_CALLS = 1002, NEWEST_V8_TRIED = 1499 };

/* The user's own options that ours would spoil. V8 takes "_" for "-". */
static const char *const conflicts[] = {
    "--no?(?)perf?basic?prof",
    /* Some versions would abort. */
    "--@(jitless|lite?mode)",
    /* What these make or read works only under the flags that it was made with. */
    "--@(build?snapshot|snapshot?blob|build?sea|experimental?sea?config)*",
    /* V8's log would be lost. */
    "--prof?(?cpp)",
    "--log?(file*|?all|?code*|?deopt|?ic|?maps*|?source*|*events|?feedback?vector)",
};

static atomic_bool is_waiting_for_thread;
static bool has_conflict, wants_map;

static void read_option(const char *word, size_t length)
{
    char option[64];

    snprintf(option, sizeof option, "%.*s", (int)length, word);
    wants_map |= fnmatch("--perf?basic?prof*", option, 0) == 0;
    for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++)
        has_conflict |= fnmatch(conflicts[i], option, FNM_EXTMATCH) == 0;
}

/* A word after an option may be its value, so the script is not known until one follows neither. */
static bool may_be_for_node(char *const *word)
{
    return word[0][0] == '-' || (word[-1][0] == '-' && !strchr(word[-1], '='));
}

/* By name, since a program that is packed with its own Node.js may have nothing but a code cache.
 */
static bool is_node(const char *name)
{
    return strncmp(name, "node", strlen("node")) == 0 &&
           fnmatch("node?(js)*([-0-9])", name, FNM_EXTMATCH) == 0;
}

void node_init(void)
{
    char *const *arguments = identity_arguments();

    if (!arguments || !is_node(program_invocation_short_name))
        return;
    for (char *const *word = arguments + 1; *word && may_be_for_node(word); word++)
        read_option(*word, strlen(*word));
    for (const char *rest = environment_get("NODE_OPTIONS"); rest && *rest;) {
        const size_t length = strcspn(rest, " \"");
        read_option(rest, length);
        rest += length + (rest[length] != '\0');
    }
    is_waiting_for_thread = !has_conflict;
}

/* As a cluster's workers are, which would inherit flags from the command line too. */
static bool is_copy_of_named_parent(void)
{
    struct stat own, parents;
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/exe", getppid());
    return perf_map_file_exists((uint64_t)getppid()) && stat(path, &parents) == 0 &&
           stat("/proc/self/exe", &own) == 0 && own.st_dev == parents.st_dev &&
           own.st_ino == parents.st_ino;
}

static unsigned long version_of_v8(void)
{
    const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, GET_VERSION);
    char *rest = NULL;

    if (!get_version)
        return 0;
    const unsigned long major = strtoul(get_version(), &rest, 10);
    return 100 * major + (*rest ? strtoul(rest + 1, NULL, 10) : 0);
}

static void give_flags(void)
{
    void (*set_flags)(const char *) = dlsym(RTLD_DEFAULT, SET_FLAGS);
    const unsigned long version = version_of_v8();

    dlerror(); /* the program must not find ours */
    /* V8 aborts if it cannot write the map. */
    if (!set_flags || version < OLDEST_V8 || !(wants_map || perf_map_file_create()))
        return;
    set_flags("--perf-basic-prof --interpreted-frames-native-stack");
    /* The map also starts V8's log, in the working folder; "+" is a nameless file. */
    set_flags("--no-logfile-per-isolate --logfile=+");
    /* Or V8 runs a copy of its built-in functions, which its map does not mention. */
    if (version >= FIRST_V8_WITH_SHORT_CALLS && version <= NEWEST_V8_TRIED)
        set_flags("--no-short-builtin-calls");
}

void node_before_thread(void)
{
    if (!is_waiting_for_thread || !atomic_exchange(&is_waiting_for_thread, false))
        return;
    const int saved_errno = errno;
    if (session->state != SESSION_OFF &&
        (session_leads_run() || wants_map || is_copy_of_named_parent()))
        give_flags();
    errno = saved_errno;
}
