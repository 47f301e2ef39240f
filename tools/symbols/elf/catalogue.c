#include "symbols/elf/catalogue.h"

#include <fts.h>
#include <string.h>

#include "symbols/elf/elf_file.h"

static void add_folder(struct catalogue *catalogue, const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        const struct elf_file file =
            entry->fts_info == FTS_F ? elf_file_open(entry->fts_path) : (struct elf_file){0};
        if (!file.elf)
            continue;
        const struct phrase id = elf_build_id(file.elf);
        array_push(&catalogue->files,
                   (struct catalogued_file){
                       arena_copy(&catalogue->texts, id.text, strlen(id.text)),
                       arena_copy(&catalogue->texts, entry->fts_path, strlen(entry->fts_path))});
        elf_file_close(file);
    }
    if (walk)
        fts_close(walk);
}

void catalogue_fill(struct catalogue *catalogue, const text_array *folders)
{
    for (size_t i = 0; !catalogue->is_filled && i < folders->count; i++)
        add_folder(catalogue, folders->items[i]);
    catalogue->is_filled = true;
}

void catalogue_free(struct catalogue *catalogue)
{
    array_free(&catalogue->files);
    arena_free(&catalogue->texts);
}
