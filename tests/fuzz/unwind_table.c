/* An .eh_frame section, as the walker reads it. Each entry in turn is the one that the index has.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzz/support/target.h"
#include "signal/unwind/rules/eh_frame.h"
#include "signal/unwind/rules/plain_cfi.h"

enum { USUAL_FORM = 0x3b031b01, ADDRESSES_IN_FUNCTION = 16 };

struct image {
    struct {
        uint32_t form, section, count;
        int32_t start, fde;
    } index;
    uint8_t section[];
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image *image = malloc(sizeof *image + size);
    const ElfW(Phdr)
        segment = {.p_type = PT_LOAD, .p_flags = PF_R, .p_memsz = sizeof *image + size};
    const struct module module = {.bias = (uintptr_t)image,
                                  .unwind_index = (uintptr_t)image,
                                  .segments = &segment,
                                  .segment_count = 1};

    if (!image)
        abort();
    *image = (struct image){{USUAL_FORM, .count = 1, .start = INT32_MIN}};
    const struct segment section = {(uintptr_t)image->section, memcpy(image->section, data, size),
                                    size};
    uintptr_t at = section.address;
    for (enum eh_frame_entry kind = EH_FRAME_CIE; kind != EH_FRAME_END;) {
        struct fde fde;
        image->index.fde = (int32_t)(at - module.unwind_index);
        kind = eh_frame_read(section, &at, &fde);
        for (uintptr_t i = 0; kind == EH_FRAME_FDE && i <= ADDRESSES_IN_FUNCTION; i++)
            plain_cfi_rule(&module, fde.start + fde.size / ADDRESSES_IN_FUNCTION * i,
                           &(struct address_range){0, 0});
    }
    free(image);
    return 0;
}
