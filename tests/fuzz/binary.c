/* An ELF file: its loader, symbols, PLT, unwind table, DWARF and list of libraries. If a second ELF
 * file follows it, that is its package of split DWARF. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "fuzz/support/exercise.h"
#include "launch/program.h"
#include "symbols/elf/libraries.h"
#include "symbols/symbols.h"

enum { ADDRESSES_IN_SEGMENT = 64, ADDRESS_STEP = 7 };

static void save(const char *path, struct bytes contents)
{
    FILE *file = fopen(path, "wbx");

    if (!file || fwrite(contents.data, 1, contents.size, file) != contents.size || fclose(file))
        abort();
}

static void name_its_code(const char *path, Elf *elf)
{
    struct profile profile;
    GElf_Phdr segment;

    profile_init(&profile);
    profile.recording.end_ns = UINT64_MAX; /* or the file would be a later build */
    const uint32_t module = profile_module(&profile, (struct module){.path = path});
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        for (uint64_t n = 0; segment.p_flags & PF_X && n < ADDRESSES_IN_SEGMENT; n++) {
            const uint64_t address = segment.p_vaddr + segment.p_memsz - n * ADDRESS_STEP;
            profile_location(&profile, (struct location){.address = address, .module = module});
        }
    }
    symbols_resolve(&profile, &(struct symbol_options){.may_download = false});
    if (profile.modules.items[module].has_lost_names)
        abort();
    for (size_t id = 1; id < profile.locations.count; id++) {
        if (profile.locations.items[id].frame == 0)
            abort();
    }
    profile_free(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *second = size ? memmem(data + 1, size - 1, ELFMAG, SELFMAG) : NULL;
    const size_t first_size = second ? (size_t)(second - data) : size;
    const struct phrase path = phrase_of("/tmp/sampler-fuzz-%d", getpid());
    const struct phrase package = phrase_of("%s.dwp", path.text);
    struct libraries libraries = {0};

    setenv("SAMPLER_STORE", "off", 1);
    save(path.text, (struct bytes){data, first_size});
    if (second)
        save(package.text, (struct bytes){second, size - first_size});
    program_obstacle(path.text);
    libraries_start(&libraries, path.text);
    if (libraries_next(&libraries)) {
        elf_file_checksum(libraries.file);
        name_its_code(path.text, libraries.file.elf);
    }
    while (libraries_next(&libraries))
        continue;
    libraries_free(&libraries);
    unlink(path.text);
    unlink(package.text);
    return 0;
}
