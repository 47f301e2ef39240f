#include "support/instructions.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "support/synthetic.h"

static struct bytes build_id_of(const char *path, uint8_t *id)
{
    const char *digits = shell_output("readelf -n %s | sed -n 's/.*Build ID: //p'", path);
    size_t size = 0;

    for (; strspn(digits, "0123456789abcdef") >= 2; digits += 2)
        id[size++] = (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    return (struct bytes){id, size};
}

void profile_listing(const char *command)
{
    struct synthetic *image = synthetic_open("a.prof", 100);
    char *path = realpath("program", NULL), *end;
    struct stat status;
    uint8_t id[64];

    ck_assert(path && stat(path, &status) == 0);
    struct module_record module = {1, .path = bytes_of_text(path),
                                   .build_id = build_id_of(path, id)};
    if (module.build_id.size == 0) {
        module.file_size = (uint64_t)status.st_size;
        module.modified_s = (uint64_t)status.st_mtime;
    }
    synthetic_add(image, (struct record){RECORD_MODULE, .module = module});

    const char *addresses =
        shell_output("(%s) | grep -Ev 'nop|xchg|int3' | "
                     "sed -n 's/^ *\\([0-9a-f]*\\):\\s.*/\\1/p' | tee addresses",
                     command);
    for (uint64_t address; (address = strtoull(addresses, &end, 16)); addresses = end)
        synthetic_frames(image, (uint64_t[]){frame_at(1, address)}, 1, 1);
    synthetic_close(image);
    free(path);
}

void profile_instructions(const char *where)
{
    char command[256];

    snprintf(command, sizeof command, "objdump -d --no-show-raw-insn %s program", where);
    profile_listing(command);
}

void assert_same_lines(const char *ours, const char *theirs)
{
    for (size_t length; *theirs; theirs += length, ours += length) {
        length = strcspn(theirs, "\n") + 1;
        ck_assert_msg(strncmp(ours, theirs, length) == 0, "we say\n%.200s\nand not\n%.200s", ours,
                      theirs);
    }
    ck_assert_str_eq(ours, "");
}

const char *assert_frames_are_those_of(const char *addr2line, const char *file)
{
    const char *ours = shell_output(FRAMES " | grep -nF %s", file);
    const char *const all = shell_output(
        "%s -aifsp <addresses | "
        "sed -E 's/ \\(discriminator.*//; s/(\\.(cold|constprop|isra|part)[.0-9]*)+ / /' | awk '"
        "/^0x/ { if (NR > 1) print row; row = $2 \" (\" $4 \")\"; next } "
        "{ row = $3 \" (\" $5 \") > \" row } END { print row }' | "
        "sed -E 's/ \\([^ ]*:[?0]\\)//g' | grep -nF %s",
        addr2line, file);

    assert_same_lines(ours, all);
    return all;
}
