#include "import/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "import/import.h"
#include "import/process_life.h"

static int is_profile_name(const struct dirent *entry)
{
    return text_ends_with(entry->d_name, ".prof");
}

static bool add_folder(struct inputs *inputs, const char *folder)
{
    const size_t before = inputs->files.count;
    const bool is_here = strcmp(folder, ".") == 0;
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_profile_name, versionsort);

    if (count < 0)
        return complain("cannot read the folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s%s%s", is_here ? "" : folder,
                 is_here || text_ends_with(folder, "/") ? "" : "/", entries[i]->d_name);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            array_push(&inputs->files,
                       (struct input){.path = arena_copy(&inputs->paths, path, strlen(path)),
                                      .is_from_folder = true});
        free(entries[i]);
    }
    free(entries);
    return inputs->files.count > before ||
           complain("there is no profile (*.prof) in %s; `sampler record -- COMMAND` makes one",
                    is_here ? "this folder" : folder);
}

static void keep_newest(struct inputs *inputs)
{
    struct timespec newest = {0};
    struct stat status;

    FOR_EACH (input, &inputs->files) {
        if (stat(input->path, &status) != 0 || status.st_mtim.tv_sec < newest.tv_sec ||
            (status.st_mtim.tv_sec == newest.tv_sec && status.st_mtim.tv_nsec < newest.tv_nsec))
            continue;
        newest = status.st_mtim;
        inputs->files.items[0] = (struct input){.path = input->path};
    }
    inputs->files.count = 1;
}

static bool add_pipe(struct inputs *inputs, const char *name, FILE *pipe)
{
    FILE *spool = pipe ? tmpfile() : NULL;
    char block[BUFSIZ];
    size_t size;

    if (!spool)
        return complain("cannot read %s: %s", name, strerror(errno));
    array_push(&inputs->files, (struct input){.path = name, .spool = spool});
    while ((size = fread(block, 1, sizeof block, pipe)) > 0 && !ferror(spool))
        fwrite(block, 1, size, spool);
    return (!ferror(pipe) && fflush(spool) == 0 && !ferror(spool)) ||
           complain("cannot copy %s to a temporary file: %s", name, strerror(errno));
}

static bool add_operand(struct inputs *inputs, const char *path)
{
    struct stat status;

    if (strcmp(path, "-") == 0)
        return add_pipe(inputs, "stdin", stdin);
    if (stat(path, &status) != 0)
        return complain("cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return add_folder(inputs, path);
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
        FILE *pipe = fopen(path, "rbe");
        const bool added = add_pipe(inputs, path, pipe);
        if (pipe)
            fclose(pipe);
        return added;
    }
    array_push(&inputs->files, (struct input){.path = path});
    return true;
}

bool inputs_find(struct inputs *inputs, const char *const *operands, size_t count)
{
    if (count == 0) {
        if (!add_folder(inputs, "."))
            return false;
        keep_newest(inputs);
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_operand(inputs, operands[i]))
            return false;
    }
    return true;
}

static bool read_input(const struct input *input, bool is_one_of_many, struct profile *profile)
{
    FILE *file = input->spool ? input->spool : fopen(input->path, "rbe");
    struct stat status;
    bool ok;

    if (!file || fstat(fileno(file), &status) != 0)
        ok = (errno == ENOENT && input->is_from_folder) ||
             complain("cannot read %s: %s", input->path, strerror(errno));
    else if (status.st_size == 0)
        ok = input->is_from_folder || complain("%s is empty", input->path);
    else
        ok = import_source(
            profile, &(struct source){input->path, file, (uint64_t)status.st_size, is_one_of_many});
    if (file && !input->spool)
        fclose(file);
    return ok;
}

bool inputs_read(struct inputs *inputs, struct profile *profile)
{
    FOR_EACH (input, &inputs->files) {
        progress_show("reading", text_base_name(input->path),
                      (double)(input - inputs->files.items) / (double)inputs->files.count);
        if (!read_input(input, inputs->files.count > 1, profile))
            return false;
    }
    process_link_execs(profile);
    return profile->file_count > 0 || complain("%s is empty", inputs->files.items[0].path);
}

void inputs_free(struct inputs *inputs)
{
    FOR_EACH (input, &inputs->files) {
        if (input->spool)
            fclose(input->spool);
    }
    array_free(&inputs->files);
    arena_free(&inputs->paths);
}
