#include "commands/series.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "commands/options.h"
#include "commands/recording.h"
#include "import/folder.h"
#include "import/inputs.h"
#include "launch/child.h"
#include "symbols/precache.h"

enum { FAILURE = W_EXITCODE(STATUS_FAILED, 0) };

const struct option series_options[] = {
    {"warmup", 'w', "COUNT", "first run it this many times without recording"},
    {"prepare", 0, "COMMAND", "run this shell command before each run"},
    {"ignore-failure", 'i', NULL, "continue after a run that fails, and count it"},
    {0},
};

bool series_parse(struct run_series *series, const struct arguments *arguments, size_t index,
                  size_t count)
{
    text_array preparations = option_values(arguments, "prepare");
    const size_t given = preparations.count;
    const char *warmups = option_value(arguments, "warmup");

    if (given > 0)
        series->preparation = preparations.items[given == count ? index : 0];
    array_free(&preparations);
    series->ignores_failure = option_value(arguments, "ignore-failure") != NULL;
    if (given > count)
        return complain("--prepare can be given once for each command, and not %zu times", given);
    return (warmups && strcmp(warmups, "0") == 0) ||
           option_count(arguments, "warmup", MOST_RUNS, &series->warmups);
}

/* The files of the runs whose numbers match. */
static text_array files_of_runs(const char *folder, const char *numbers, struct arena *paths)
{
    const struct phrase pattern = phrase_of(RUN_FILE_PATTERN("%s"), numbers);
    text_array files = {0};
    DIR *listing = opendir(folder);
    char path[2 * PATH_MAX];

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (fnmatch(pattern.text, entry->d_name, FNM_EXTMATCH) == 0)
            array_push(&files, arena_copy(paths, path, strlen(path)));
    }
    if (listing)
        closedir(listing);
    return files;
}

static bool has_runs(const char *folder)
{
    struct arena paths = {0};
    text_array files = files_of_runs(folder, ANY_RUN, &paths);
    const bool has_any = files.count > 0;

    array_free(&files);
    arena_free(&paths);
    return has_any;
}

/* Gives a descriptor, or complains and gives -1. */
static int open_folder(const char *path)
{
    const int folder = file_make_folder(path, 0777);

    if (folder < 0 && errno == ENOTDIR)
        complain("%s is not a folder, and each run needs a file of its own", path);
    else if (folder < 0)
        complain("cannot make the folder %s: %s", path, file_error(errno));
    return folder;
}

/* With no `to`, it removes them. */
static bool move_runs(const char *from, const char *to)
{
    struct arena paths = {0};
    text_array files = files_of_runs(from, ANY_RUN, &paths);
    const int source = open_folder(from), target = to ? open_folder(to) : -1;
    bool ok = source >= 0 && (!to || target >= 0);

    FOR_EACH (file, &files) {
        const char *name = text_base_name(*file);
        if (ok && (to ? renameat(source, name, target, name) : unlinkat(source, name, 0)) != 0)
            ok = complain("cannot move %s: %s", *file, strerror(errno));
    }
    if (source >= 0)
        close(source);
    if (target >= 0)
        close(target);
    array_free(&files);
    arena_free(&paths);
    return ok;
}

static bool make_draft(struct run_series *series, int folder)
{
    for (int number = 1;; number++) {
        const struct phrase name = phrase_of("incomplete-%d", number);
        if (snprintf(series->draft, sizeof series->draft, "%s/%s", series->folder, name.text) >=
            (int)sizeof series->draft)
            errno = ENAMETOOLONG;
        else if (mkdirat(folder, name.text, 0777) == 0)
            return true;
        if (errno != EEXIST)
            return complain("cannot make the folder %s: %s", series->draft, strerror(errno));
    }
}

bool series_begin(struct run_series *series)
{
    const int folder = open_folder(series->folder);

    if (folder < 0)
        return false;
    series->input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    snprintf(series->draft, sizeof series->draft, "%s", series->folder);
    const bool ok = access(series->folder, W_OK | X_OK) == 0
                        ? !has_runs(series->folder) || make_draft(series, folder)
                        : complain("cannot write in %s: %s", series->folder, strerror(errno));
    close(folder);
    return ok;
}

bool series_end(struct run_series *series, bool is_complete)
{
    char previous[PATH_MAX + sizeof "/previous"];

    if (!*series->draft || strcmp(series->draft, series->folder) == 0)
        return true;
    snprintf(previous, sizeof previous, "%s/previous", series->folder);
    const bool is_moved = is_complete && move_runs(previous, NULL) &&
                          move_runs(series->folder, previous) &&
                          move_runs(series->draft, series->folder);
    if (rmdir(series->draft) != 0 && !is_moved)
        complain("the new runs are in %s, and have not replaced those in %s", series->draft,
                 series->folder);
    if (is_moved && !series->is_quiet && isatty(STDERR_FILENO))
        complain("moved the new runs to %s, and the older ones to %s", series->folder, previous);
    return is_moved;
}

static void set_output(const struct run_series *series)
{
    ARRAY(char) pattern = {0};
    const struct phrase file = phrase_of("/run-%d.prof", series->count);

    for (const char *letter = series->draft; *letter; letter++) {
        array_push(&pattern, *letter);
        if (*letter == '%')
            array_push(&pattern, '%');
    }
    array_reserve(&pattern, pattern.count + sizeof file.text);
    stpcpy(pattern.items + pattern.count, file.text);
    setenv("SAMPLER_OUTPUT", pattern.items, 1);
    array_free(&pattern);
}

enum step_kind { PREPARATION, WARMUP, RECORDED_RUN };

struct step {
    const struct run_series *series;
    enum step_kind kind;
    FILE *errors; /* if not NULL, it takes stderr, and stdout is thrown away */
};

static void redirect(const struct step *step)
{
    const off_t input_offset = step->series->input_offset;
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    /* Only one step could have the contents of a pipe. */
    if (input_offset >= 0)
        lseek(STDIN_FILENO, input_offset, SEEK_SET);
    else if (step->errors || step->kind != RECORDED_RUN)
        dup2(nothing, STDIN_FILENO);
    if (step->errors) {
        dup2(nothing, STDOUT_FILENO);
        dup2(fileno(step->errors), STDERR_FILENO);
        fclose(step->errors);
    }
}

static int become_step(const void *context)
{
    const struct step *step = context;
    const struct run_series *series = step->series;
    const char *const shell[] = {"/bin/sh", "-c", series->preparation, NULL};
    const char *const *words = step->kind == PREPARATION ? shell : series->words->items;

    redirect(step);
    if (step->kind == RECORDED_RUN) {
        set_output(series);
        return recording_run(series->words, series->backend);
    }
    unsetenv("SAMPLER_OUTPUT");
    execvp(*words, (char *const *)words);
    complain("cannot run %s: %s", *words, strerror(errno));
    return STATUS_FAILED;
}

/* Puts the binaries that the last run used in the build-id cache, before anything can rebuild them.
 * Says whether that run left a profile. */
static bool store_binaries(const struct run_series *series)
{
    struct arena paths = {0};
    text_array files = files_of_runs(series->draft, phrase_of("%d", series->count).text, &paths);
    struct inputs inputs = {0};
    struct profile profile;

    profile_init(&profile);
    profile.query.from_ns = UINT64_MAX; /* the samples are not needed */
    const bool ok = files.count > 0 && inputs_find(&inputs, files.items, files.count) &&
                    inputs_read(&inputs, &profile);
    FOR_EACH (module, &profile.modules)
        precache_program(module->path);
    profile_free(&profile);
    inputs_free(&inputs);
    array_free(&files);
    arena_free(&paths);
    return ok;
}

static void explain_stop(const struct step *step, int wait_status)
{
    const struct run_series *series = step->series;
    const struct phrase ending =
        !wait_status             ? phrase_of("left no profile")
        : WIFEXITED(wait_status) ? phrase_of("exited with %d", WEXITSTATUS(wait_status))
                                 : phrase_of("was ended by signal %d (%s)", WTERMSIG(wait_status),
                                             strsignal(WTERMSIG(wait_status)));
    char block[BUFSIZ];

    if (series->is_quiet && isatty(STDERR_FILENO))
        fputc('\n', stderr); /* ends the line of progress */
    if (step->errors && fseek(step->errors, 0, SEEK_SET) == 0) {
        for (size_t size = sizeof block; size == sizeof block;)
            fwrite(block, 1, size = fread(block, 1, sizeof block, step->errors), stderr);
    }
    if (step->kind == PREPARATION)
        complain("stopped at --prepare %s, which %s", series->preparation, ending.text);
    else
        complain("stopped at %s of %s, which %s",
                 step->kind == WARMUP ? "a warm-up" : phrase_of("run %d", series->count).text,
                 series->title, ending.text);
}

static int take_step(const struct run_series *series, enum step_kind kind)
{
    const struct step step = {series, kind, series->is_quiet ? tmpfile() : NULL};

    if (series->is_quiet && !step.errors) {
        complain("cannot make a temporary file: %s", strerror(errno));
        return FAILURE;
    }
    const int status = child_run(become_step, &step);
    const bool is_forgiven =
        !status || (series->ignores_failure && kind != PREPARATION && !child_was_asked_to_end());
    const bool ok = (kind != RECORDED_RUN || store_binaries(series)) && is_forgiven;

    if (!ok)
        explain_stop(&step, status);
    if (step.errors)
        fclose(step.errors);
    return ok ? 0 : status ? status : FAILURE;
}

static int prepare_and_run(const struct run_series *series, enum step_kind kind)
{
    const int failure = series->preparation ? take_step(series, PREPARATION) : 0;

    return failure ? failure : take_step(series, kind);
}

int series_warm_up(struct run_series *series)
{
    int failure = 0;

    for (int i = 0; i < series->warmups && !failure; i++)
        failure = prepare_and_run(series, WARMUP);
    return failure;
}

int series_record(struct run_series *series)
{
    series->count++;
    return prepare_and_run(series, RECORDED_RUN);
}
