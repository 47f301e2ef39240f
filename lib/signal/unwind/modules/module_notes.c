#include "signal/unwind/modules/module_notes.h"

#include <string.h>

#include "signal/state/module_files.h"

static struct bytes note_among(struct cursor notes, uint64_t alignment, const char *owner,
                               uint32_t type)
{
    while (notes.left >= sizeof(ElfW(Nhdr))) {
        ElfW(Nhdr) note;
        memcpy(&note, cursor_take(&notes, sizeof note).data, sizeof note);
        const struct bytes name = cursor_take(&notes, note.n_namesz);
        cursor_take(&notes, -(uintptr_t)notes.at % alignment);
        const struct bytes contents = cursor_take(&notes, note.n_descsz);
        if (note.n_type == type && name.size > strlen(owner) &&
            memcmp(name.data, owner, strlen(owner) + 1) == 0)
            return contents;
        cursor_take(&notes, -(uintptr_t)notes.at % alignment);
    }
    return (struct bytes){"", 0};
}

static struct bytes find_note(const struct module *module, const char *owner, uint32_t type)
{
    struct bytes id = {"", 0};

    for (uint32_t i = 0; i < module->segment_count && id.size == 0; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type != PT_NOTE)
            continue;
        struct cursor rest =
            cursor_over(module_bytes_from(module, module->bias + segment->p_vaddr));
        const struct bytes notes = cursor_take(&rest, segment->p_memsz);
        id = note_among(cursor_over(notes), segment->p_align == 8 ? 8 : 4, owner, type);
    }
    return id;
}

struct bytes module_build_id(const struct module *module)
{
    const struct bytes id = find_note(module, "GNU", NT_GNU_BUILD_ID);

    return id.size <= MAX_BUILD_ID_BYTES ? id : (struct bytes){"", 0};
}

bool module_is_go(const struct module *module)
{
    enum { GO_BUILD_ID = 4 };

    return find_note(module, "Go", GO_BUILD_ID).size > 0;
}
