#include "signal/state/module_files.h"

#include "arch/hot.h"
#include "format/sink.h"
#include "signal/base/intern.h"

static BULKY struct intern_table known_files;

uint32_t module_files_find(uint64_t fingerprint)
{
    return intern_find(&known_files, (struct bytes){&fingerprint, sizeof fingerprint});
}

uint32_t module_files_add(uint64_t fingerprint, const struct module_file *file)
{
    const size_t size = offsetof(struct module_file, path) + strlen(file->path) + 1;

    return intern_add(&known_files, (struct bytes){&fingerprint, sizeof fingerprint},
                      (struct bytes){file, size});
}

struct module_record module_files_describe(uint32_t id)
{
    const struct module_file *file = intern_value(&known_files, id);

    return (struct module_record){
        .id = id,
        .load_bias = file->bias,
        .file_size = file->file_size,
        .modified_s = file->modified_s,
        .checksum = file->checksum,
        .path = bytes_of_text(file->path),
        .build_id = {file->build_id, file->build_id_size},
    };
}

struct cursor module_files_exports(uint32_t id)
{
    const struct module_file *file = intern_value(&known_files, id);

    return cursor_over(file->exports);
}
