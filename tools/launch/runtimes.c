#include "launch/runtimes.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "launch/library.h"

/* Flags rather than JAVA_TOOL_OPTIONS, of which the JVM prints a notice. */
static void add_agent(text_array *words, const char *prefix)
{
    static char flag[PATH_MAX + 32];
    char *agent = library_neighbour("libsampler-jvm.so");

    if (!agent) {
        complain("Java methods will have no names: sampler was built without a JDK. Install one "
                 "(default-jdk-headless), and build and install sampler again");
        return;
    }
    snprintf(flag, sizeof flag, "%s-agentpath:%s", prefix, agent);
    array_push(words, flag);
    free(agent);
}

static void prepare_java(text_array *words)
{
    add_agent(words, "");
}

static void prepare_jdk_tool(text_array *words)
{
    add_agent(words, "-J");
}

static bool accepts_flag(const char *program, const char *flag)
{
    char *const words[] = {(char *)program, (char *)flag, "--version", NULL};
    posix_spawn_file_actions_t quiet;
    pid_t child;
    int status = 1;

    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    if (posix_spawnp(&child, program, &quiet, NULL, words, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&quiet);
    return status == 0;
}

static void prepare_node(text_array *words)
{
    /* Or V8 runs a copy of its built-in functions, which its map does not mention. */
    static const char newest_flag[] = "--no-short-builtin-calls";

    if (!accepts_flag(words->items[0], newest_flag)) {
        complain("JavaScript functions will have no names: that takes Node.js 16 or later");
        return;
    }
    array_push(words, newest_flag);
    array_push(words, "--perf-basic-prof");
    array_push(words, "--interpreted-frames-native-stack");
    /* The first flag also starts V8's log, in the working folder; "+" is a nameless file. */
    array_push(words, "--no-logfile-per-isolate");
    array_push(words, "--logfile=+");
}

static const struct runtime {
    const char *pattern; /* for the program's name */
    void (*prepare)(text_array *words);
} runtimes[] = {
    {"java", prepare_java},
    {"@(javac|javadoc|jar|jdeps|jlink|jshell)", prepare_jdk_tool},
    {"node?(js)", prepare_node},
};

static const struct runtime *runtime_at(const char *path)
{
    for (size_t i = 0; i < LENGTH(runtimes); i++) {
        if (fnmatch(runtimes[i].pattern, text_base_name(path), FNM_EXTMATCH) == 0)
            return &runtimes[i];
    }
    return NULL;
}

const char *const *runtimes_prepare(const struct program *program, const text_array *command)
{
    static text_array words;
    const struct runtime *direct = runtime_at(program->path);
    const struct runtime *runtime = direct ? direct : runtime_at(program->interpreter);

    array_push(&words, direct ? command->items[0] : program->interpreter);
    if (runtime)
        runtime->prepare(&words);
    /* A script gets flags only through its interpreter, and only if it gives that none itself. */
    if (words.count == 1 || (!direct && program->interpreter_has_arguments))
        return command->items;
    if (!direct)
        array_push(&words, program->path);
    for (size_t i = 1; i <= command->count; i++)
        array_push(&words, command->items[i]);
    return words.items;
}
