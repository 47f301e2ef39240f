#include "base/input.h"

#include "base/table.h"

struct noted_input {
    dev_t device;
    ino_t inode;
    enum input_kind kind;
    mode_t mode;
    gid_t group;
};

static TABLE(struct noted_input) inputs;

void input_note(int descriptor, enum input_kind kind)
{
    struct stat file;

    if (fstat(descriptor, &file) != 0)
        return;
    const struct noted_input input = {file.st_dev, file.st_ino, kind, file.st_mode, file.st_gid};
    table_intern(&inputs, &input, inode);
}

enum input_kind input_kind_of(const struct stat *file)
{
    const struct noted_input key = {.device = file->st_dev, .inode = file->st_ino};
    const uint32_t id = table_find(&inputs, &key, inode);

    return id == NOT_FOUND ? INPUT_NONE : inputs.items[id].kind;
}

mode_t input_widest_mode(gid_t group)
{
    mode_t mode = ACCESSPERMS;

    FOR_EACH (input, &inputs) {
        if (input->kind == INPUT_BINARY || input->mode & S_IROTH)
            continue;
        mode &= input->mode & S_IRGRP && input->group == group ? S_IRWXU | S_IRWXG : S_IRWXU;
    }
    return mode;
}
