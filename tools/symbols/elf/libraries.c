#include "symbols/elf/libraries.h"

#include <string.h>
#include <sys/param.h>

#include "format/sink.h"

/* The loader's cache has this folder too, but it is where `make install` puts a user's work. */
#define LOCAL_FOLDER "/usr/local/lib"

static const char *const system_folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};

static const char *own_copy(struct libraries *libraries, const char *text)
{
    return text ? pool_intern(&libraries->texts, bytes_of_text(text)) : NULL;
}

static GElf_Half machine_of(struct elf_file file)
{
    GElf_Ehdr header;

    return gelf_getehdr(file.elf, &header) ? header.e_machine : EM_NONE;
}

/* NULL unless the loader would take the file. A profile has a relative path as the kernel does. */
static const char *try_path(struct libraries *libraries, const char *path)
{
    const struct elf_file file = elf_file_open(path);
    const bool fits = file.elf && machine_of(file) == libraries->machine;
    char real[PATH_MAX];

    elf_file_close(file);
    return fits ? own_copy(libraries, *path == '/' ? path : realpath(path, real)) : NULL;
}

/* Adds a folder of a search path, with $ORIGIN standing for the folder of `owner`. */
static void add_folder(struct sink *path, const char *folder, const char *end, const char *owner)
{
    while (folder < end) {
        const size_t token = text_starts_with(folder, "$ORIGIN")     ? strlen("$ORIGIN")
                             : text_starts_with(folder, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                                     : 0;
        if (token)
            sink_bytes(path, (struct bytes){owner, (size_t)(text_base_name(owner) - owner) - 1});
        else
            sink_byte(path, (uint8_t)*folder);
        folder += MAX(token, 1);
    }
}

static const char *search(struct libraries *libraries, const char *name, const char *folders,
                          const char *owner)
{
    const char *found = NULL;

    for (const char *end; !found && folders; folders = *end ? end + 1 : NULL) {
        char buffer[PATH_MAX];
        struct sink path = sink_over(buffer, sizeof buffer);

        end = strchrnul(folders, ':');
        add_folder(&path, folders, end, owner);
        while (path.size > 0 && buffer[path.size - 1] == '/')
            path.size--;
        if (end > folders) /* an empty one is the working folder */
            sink_byte(&path, '/');
        sink_bytes(&path, (struct bytes){name, strlen(name) + 1});
        found = path.failed ? NULL : try_path(libraries, buffer);
    }
    return found;
}

/* In the order of ld.so(8). */
static const char *find(struct libraries *libraries, const char *name, uint32_t wanted_by)
{
    const struct wanted_library *all = libraries->wanted.items, *asker = &all[wanted_by];
    const char *found = NULL;

    if (strchr(name, '/'))
        return try_path(libraries, name);
    for (uint32_t id = wanted_by; !found && !asker->runpath && id != NOT_FOUND;
         id = all[id].wanted_by)
        found = all[id].runpath ? NULL : search(libraries, name, all[id].rpath, all[id].path);
    if (!found)
        found = search(libraries, name, getenv("LD_LIBRARY_PATH"), all[0].path);
    if (!found)
        found = search(libraries, name, asker->runpath, asker->path);
    return found ? found : search(libraries, name, LOCAL_FOLDER, asker->path);
}

static bool is_the_systems(const char *path)
{
    for (size_t i = 0; i < LENGTH(system_folders); i++) {
        if (text_starts_with(path, system_folders[i]))
            return true;
    }
    return false;
}

static void want(struct libraries *libraries, const char *name, uint32_t wanted_by)
{
    struct wanted_library library = {own_copy(libraries, name), .wanted_by = wanted_by};

    if (table_find(&libraries->wanted, &library, name) != NOT_FOUND)
        return;
    const char *path = find(libraries, name, wanted_by);
    library.path = path && !is_the_systems(path) ? path : NULL;
    table_intern(&libraries->wanted, &library, name);
}

static void want_preloaded(struct libraries *libraries)
{
    const char *setting = getenv("LD_PRELOAD");
    char *list = setting ? copy_of(setting, strlen(setting)) : NULL, *rest = list;

    for (const char *name; (name = strsep(&rest, " :"));)
        want(libraries, name, 0);
    free(list);
}

/* The search paths may come after the names that they are for. */
static void want_needed(struct libraries *libraries, uint32_t id)
{
    Elf *elf = libraries->file.elf;
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_section(elf, ".dynamic", &header), NULL);
    text_array needed = {0};
    GElf_Dyn entry;

    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *text = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
        if (entry.d_tag == DT_RPATH)
            libraries->wanted.items[id].rpath = own_copy(libraries, text);
        else if (entry.d_tag == DT_RUNPATH)
            libraries->wanted.items[id].runpath = own_copy(libraries, text);
        else if (entry.d_tag == DT_NEEDED && text)
            array_push(&needed, text);
    }
    FOR_EACH (name, &needed)
        want(libraries, *name, id);
    array_free(&needed);
}

void libraries_start(struct libraries *libraries, const char *program)
{
    char real[PATH_MAX];
    const struct wanted_library first = {.path = own_copy(libraries, realpath(program, real)),
                                         .wanted_by = NOT_FOUND};

    table_intern(&libraries->wanted, &first, name);
}

bool libraries_next(struct libraries *libraries)
{
    elf_file_close(libraries->file);
    libraries->file = (struct elf_file){0};
    while (!libraries->file.elf) {
        if (libraries->next == libraries->wanted.count)
            return false;
        libraries->path = libraries->wanted.items[libraries->next++].path;
        if (libraries->path)
            libraries->file = elf_file_open(libraries->path);
    }
    const uint32_t id = libraries->next - 1;
    libraries->machine = machine_of(libraries->file);
    want_needed(libraries, id);
    if (id == 0)
        want_preloaded(libraries);
    return true;
}

void libraries_free(struct libraries *libraries)
{
    elf_file_close(libraries->file);
    table_free(&libraries->wanted);
    pool_free(&libraries->texts);
}
