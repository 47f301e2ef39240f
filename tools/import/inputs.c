#include "import/inputs.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/gzip.h"
#include "base/input.h"
#include "base/message.h"
#include "base/pack_schema.h"
#include "base/text.h"
#include "import/folder.h"
#include "import/import.h"
#include "import/pack.h"
#include "import/process_life.h"

static bool cannot_read(const char *path)
{
    return complain("cannot read %s: %s", path, strerror(errno));
}

static bool hold(struct inputs *inputs, struct input *input, FILE *file)
{
    struct stat status;

    if (fstat(fileno(file), &status) != 0)
        return cannot_read(input->path);
    input->contents = (struct bytes){"", (size_t)status.st_size};
    if (status.st_size == 0)
        return true;
    input->contents.data =
        mmap(NULL, input->contents.size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    if (input->contents.data == MAP_FAILED)
        return cannot_read(input->path);
    array_push(&inputs->mappings, input->contents);
    return true;
}

bool inputs_hold(struct inputs *inputs)
{
    bool ok = true;

    FOR_EACH (input, &inputs->files) {
        if (!ok || input->contents.data)
            continue;
        FILE *file = fopen(input->path, "rbe");
        input->contents.data = "";
        ok = file ? hold(inputs, input, file)
                  : (errno == ENOENT && input->is_from_folder) || cannot_read(input->path);
        if (file)
            fclose(file);
    }
    return ok;
}

static bool add_pack(struct inputs *inputs, struct input pack, FILE *file)
{
    FILE *plain = gzip_recognises(file) ? gzip_inflate(file, pack.path, MAX_INFLATED_BYTES) : file;
    pack_member_array members = {0};
    const bool ok = plain && hold(inputs, &pack, plain) &&
                    pack_open(pack.contents, pack.path, &members, &inputs->names);

    FOR_EACH (member, &members) {
        const char *path = arena_copy(&inputs->texts, member->name.data, member->name.size);
        array_push(&inputs->files,
                   (struct input){path, .is_from_pack = true, .contents = member->contents});
    }
    array_free(&members);
    if (plain && plain != file)
        fclose(plain);
    return ok;
}

static bool is_pack(FILE *file)
{
    char magic[PACK_MAGIC_BYTES];

    return pack_recognises(import_peek(dup(fileno(file)), magic, sizeof magic));
}

/* One that cannot be opened is complained of when it is read. */
static bool add_file(struct inputs *inputs, struct input input)
{
    FILE *file = fopen(input.path, "rbe");
    const bool is_packed = file && is_pack(file);
    bool ok = true;

    if (file)
        input_note(fileno(file), is_packed ? INPUT_PACK : INPUT_PROFILE);
    if (is_packed)
        ok = add_pack(inputs, input, file);
    else
        array_push(&inputs->files, input);
    if (file)
        fclose(file);
    return ok;
}

/* The other may have grown since it was packed. */
static bool is_packed_copy(const struct input *input, const struct input *other)
{
    return input->is_from_pack && (!other->is_from_pack || other < input) &&
           input->contents.size <= other->contents.size &&
           memcmp(input->contents.data, other->contents.data, input->contents.size) == 0 &&
           strcmp(text_base_name(input->path), text_base_name(other->path)) == 0;
}

/* A pack may lie beside the files that it was made of, which must count once. */
static void drop_packed_copies(struct inputs *inputs, size_t first)
{
    struct input *files = inputs->files.items;
    size_t kept = first;

    for (size_t i = first; i < inputs->files.count; i++) {
        bool is_copy = false;
        for (size_t other = first; other < inputs->files.count && !is_copy; other++)
            is_copy = (other < kept || other > i) && is_packed_copy(&files[i], &files[other]);
        if (!is_copy)
            files[kept++] = files[i];
    }
    inputs->files.count = kept;
}

static bool add_folder(struct inputs *inputs, const char *folder)
{
    const size_t first = inputs->files.count, mappings = inputs->mappings.count;
    text_array paths = {0};
    bool ok = folder_find_profiles(folder, &paths, &inputs->warnings, &inputs->texts);

    if (inputs->wants_series)
        folder_keep_series(&paths, &inputs->warnings, &inputs->texts);
    FOR_EACH (path, &paths)
        ok = ok && add_file(inputs, (struct input){*path, .is_from_folder = true});
    const bool may_have_copies = paths.count > 1 && inputs->mappings.count > mappings;
    array_free(&paths);
    if (ok && may_have_copies && (ok = inputs_hold(inputs)))
        drop_packed_copies(inputs, first);
    return ok;
}

static bool add_spool(struct inputs *inputs, const char *name, FILE *spool)
{
    struct input input = {.path = name};

    if (is_pack(spool))
        return add_pack(inputs, input, spool);
    if (!hold(inputs, &input, spool))
        return false;
    array_push(&inputs->files, input);
    return true;
}

/* A pipe cannot be read twice, so it is copied. */
static bool add_pipe(struct inputs *inputs, const char *name, FILE *pipe)
{
    FILE *spool = pipe ? tmpfile() : NULL;
    char block[BUFSIZ];
    size_t size;

    if (!spool)
        return cannot_read(name);
    input_note(fileno(pipe), INPUT_PROFILE);
    while ((size = fread(block, 1, sizeof block, pipe)) > 0 && !ferror(spool))
        fwrite(block, 1, size, spool);
    const bool ok = !ferror(pipe) && fflush(spool) == 0 && !ferror(spool)
                        ? add_spool(inputs, name, spool)
                        : complain("cannot copy %s to a temporary file: %s", name, strerror(errno));
    fclose(spool);
    return ok;
}

static bool add_operand(struct inputs *inputs, const char *path)
{
    struct stat status;

    if (strcmp(path, "-") == 0)
        return add_pipe(inputs, "stdin", stdin);
    if (stat(path, &status) != 0)
        return cannot_read(path);
    if (S_ISDIR(status.st_mode))
        return add_folder(inputs, path);
    if (S_ISREG(status.st_mode))
        return add_file(inputs, (struct input){.path = path});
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
        const char *newest = folder_find_newest(&inputs->texts);
        return newest && add_file(inputs, (struct input){.path = newest});
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_operand(inputs, operands[i]))
            return false;
    }
    return true;
}

static bool read_input(const struct input *input, bool is_one_of_many, struct profile *profile)
{
    const struct bytes held = input->contents;
    FILE *file =
        held.data ? fmemopen((void *)held.data, held.size, "rb") : fopen(input->path, "rbe");
    struct stat status = {.st_size = (off_t)held.size};
    bool ok;

    if (!file || (!held.data && fstat(fileno(file), &status) != 0))
        ok = (errno == ENOENT && input->is_from_folder) || cannot_read(input->path);
    else if (status.st_size == 0)
        ok = input->is_from_folder || complain("%s is empty", input->path);
    else
        ok = import_source(
            profile, &(struct source){input->path, file, (uint64_t)status.st_size, is_one_of_many});
    if (file)
        fclose(file);
    return ok;
}

/* Only the machine that a process ran on can see that it is gone. */
static void recall_vanished(const struct packed_symbols *names, struct profile *profile)
{
    FOR_EACH (process, &profile->processes) {
        const struct packed_process key = {process->image, process->run};
        if (process->state == PROCESS_UNKNOWN &&
            table_find(&names->vanished, &key, run) != NOT_FOUND)
            process->state = PROCESS_VANISHED;
    }
}

bool inputs_read(struct inputs *inputs, struct profile *profile)
{
    FOR_EACH (warning, &inputs->warnings)
        profile_warn(profile, "%s", *warning);
    FOR_EACH (input, &inputs->files) {
        progress_show("reading", text_base_name(input->path),
                      (double)(input - inputs->files.items) / (double)inputs->files.count);
        if (!read_input(input, inputs->files.count > 1, profile))
            return false;
    }
    profile->packed_symbols = &inputs->names;
    recall_vanished(&inputs->names, profile);
    process_link_execs(profile);
    return profile->recording.file_count > 0 ||
           complain("%s is empty", inputs->files.items[0].path);
}

void inputs_free(struct inputs *inputs)
{
    FOR_EACH (mapping, &inputs->mappings)
        munmap((void *)mapping->data, mapping->size);
    array_free(&inputs->mappings);
    array_free(&inputs->files);
    array_free(&inputs->warnings);
    packed_symbols_free(&inputs->names);
    arena_free(&inputs->texts);
}
