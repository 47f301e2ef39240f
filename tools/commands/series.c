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
#include "commands/recording.h"
#include "import/inputs.h"
#include "launch/child.h"
#include "symbols/store.h"

/* The files of the runs whose numbers match. Rotation puts a time after the number. */
static text_array files_of_runs(const char *folder, const char *numbers, struct arena *paths)
{
    const struct phrase pattern = phrase_of("run-%s?(-+([0-9TZ])).prof", numbers);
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

static bool set_aside_old_runs(const char *folder, int descriptor)
{
    struct arena paths = {0};
    text_array files = files_of_runs(folder, "+([0-9])", &paths);
    char old[2 * PATH_MAX + sizeof ".old"];
    bool ok = true;

    FOR_EACH (file, &files) {
        snprintf(old, sizeof old, "%s.old", *file);
        if (ok && renameat(descriptor, text_base_name(*file), descriptor, text_base_name(old)) != 0)
            ok = complain("cannot rename %s: %s", *file, strerror(errno));
    }
    array_free(&files);
    arena_free(&paths);
    return ok;
}

static bool prepare_folder(const char *path)
{
    const int folder = file_make_folder(path, 0777);

    if (folder < 0 && errno == ENOTDIR)
        return complain("%s is not a folder, and each run needs a file of its own", path);
    if (folder < 0)
        return complain("cannot make the folder %s: %s", path, file_error(errno));
    const bool ok = access(path, W_OK | X_OK) == 0
                        ? set_aside_old_runs(path, folder)
                        : complain("cannot write in %s: %s", path, strerror(errno));
    close(folder);
    return ok;
}

bool series_begin(struct run_series *series)
{
    series->input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    return prepare_folder(series->folder);
}

static void set_output(const struct run_series *series)
{
    ARRAY(char) pattern = {0};
    const struct phrase file = phrase_of("/run-%d.prof", series->count);

    for (const char *letter = series->folder; *letter; letter++) {
        array_push(&pattern, *letter);
        if (*letter == '%')
            array_push(&pattern, '%');
    }
    array_reserve(&pattern, pattern.count + sizeof file.text);
    stpcpy(pattern.items + pattern.count, file.text);
    setenv("SAMPLER_OUTPUT", pattern.items, 1);
    array_free(&pattern);
}

static int become_run(const void *context)
{
    const struct run_series *series = context;

    set_output(series);
    if (series->input_offset >= 0)
        lseek(STDIN_FILENO, series->input_offset, SEEK_SET);
    if (series->errors) {
        const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        if (series->input_offset < 0) /* or only the first run would get the input */
            dup2(nothing, STDIN_FILENO);
        dup2(nothing, STDOUT_FILENO);
        dup2(fileno(series->errors), STDERR_FILENO);
        fclose(series->errors);
    }
    return recording_run(series->words, series->way);
}

int series_record(struct run_series *series)
{
    series->count++;
    return child_run(become_run, series);
}

bool series_store_binaries(const struct run_series *series)
{
    struct arena paths = {0};
    text_array files = files_of_runs(series->folder, phrase_of("%d", series->count).text, &paths);
    struct inputs inputs = {0};
    struct profile profile;

    profile_init(&profile);
    profile.from_ns = UINT64_MAX; /* the samples are not needed */
    const bool ok =
        files.count > 0
            ? inputs_find(&inputs, files.items, files.count) && inputs_read(&inputs, &profile)
            : complain("%s left no profile to compare", series->words->items[0]);
    FOR_EACH (module, &profile.modules)
        store_keep_program(module->path);
    profile_free(&profile);
    inputs_free(&inputs);
    array_free(&files);
    arena_free(&paths);
    return ok;
}

void series_complain(const struct run_series *series, const char *command, int wait_status)
{
    const struct phrase ending =
        WIFEXITED(wait_status) ? phrase_of("exited with %d", WEXITSTATUS(wait_status))
                               : phrase_of("was ended by signal %d (%s)", WTERMSIG(wait_status),
                                           strsignal(WTERMSIG(wait_status)));

    complain("stopped at run %d of %s, which %s", series->count, command, ending.text);
}
