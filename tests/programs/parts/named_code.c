/* A tiny JIT. Eight functions, "generated 1" and so on, run in turn for 40 ms each. Its argument
 * says where they are and how its perf map names them. It removes the map at the end.
 *
 *     reused     at one address; the map is added to
 *     static     the same, in an array of the program's
 *     foreign    the same, but the map is another user's
 *     late       each at its own address, and named only after it has run, the last never
 *     rewritten  at one address; the map is written over, with the same size
 *     reordered  each at its own address; the map is written over, newest first
 *     replaced   at one address; a new file takes the map's place
 *     churning   at one address; the map is added to all the time
 *     dumped     at one address; there is a jitdump in place of the map
 */
#include <fcntl.h>

#include "targets/target.h"

static const unsigned char count_down[] = {
    0x55,             /*    push %rbp       */
    0x48, 0x89, 0xe5, /*    mov  %rsp, %rbp */
    0x48, 0xff, 0xcf, /* 1: dec  %rdi       */
    0x75, 0xfb,       /*    jnz  1b         */
    0x5d,             /*    pop  %rbp       */
    0xc3,             /*    ret             */
};

enum { FUNCTIONS = 8, ARENA_BYTES = 64 << 10, ANY_USE = PROT_READ | PROT_WRITE | PROT_EXEC };

static _Alignas(ARENA_BYTES) char static_arena[ARENA_BYTES];
static char *arena, path[64], draft[64];
static const char *mode;

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static char *address_of(int number)
{
    return arena + (is("late") || is("reordered") ? number * 64 : 0);
}

static void write_map(int number)
{
    FILE *map =
        fopen(is("replaced") ? draft : path, is("rewritten") || is("reordered") ? "w" : "a");

    CHECK(map && (!is("foreign") || fchown(fileno(map), 12345, 12345) == 0));
    for (int i = number; i >= (is("reordered") ? 1 : number); i--)
        fprintf(map, "not a line\n1000 10 never run\n%lx %zx generated %d\n",
                (uintptr_t)address_of(i), sizeof count_down, i);
    CHECK(fclose(map) == 0 && (!is("replaced") || rename(draft, path) == 0));
}

/* Each function comes after a record of another kind, and has more code than is read at once. */
static void write_dump(int number)
{
    enum { MAGIC = 0x4a695444, CODE_LOAD = 0, DEBUG_INFO = 2, CODE_BYTES = 40000 };
    static int dump;
    const uint32_t header[10] = {MAGIC, 1, sizeof header}, other[8] = {DEBUG_INFO, sizeof other};
    struct {
        uint32_t kind, size;
        uint64_t time, ids, mapped_at, address, code_size, index;
        char name[16], code[CODE_BYTES];
    } load = {CODE_LOAD, sizeof load, .address = (uintptr_t)arena, .code_size = CODE_BYTES};

    if (number == 1) {
        snprintf(path, sizeof path, "/tmp/jit-%d.dump", getpid());
        dump = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
        CHECK(write(dump, header, sizeof header) == sizeof header);
        CHECK(mmap(NULL, sizeof header, PROT_READ, MAP_PRIVATE, dump, 0) != MAP_FAILED);
    }
    snprintf(load.name, sizeof load.name, "generated %d", number);
    CHECK(write(dump, other, sizeof other) == sizeof other);
    CHECK(write(dump, &load, sizeof load) == sizeof load);
}

static void run(int number)
{
    memcpy(address_of(number), count_down, sizeof count_down);
    __builtin___clear_cache(arena, arena + ARENA_BYTES);
    FOR_CPU (0.04) {
        ((void (*)(long))address_of(number))(is("churning") ? 1000000 : 10000000);
        if (is("churning"))
            write_map(number);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && mprotect(static_arena, ARENA_BYTES, ANY_USE) == 0);
    mode = argv[1];
    arena = is("static") ? static_arena : map_pages(ARENA_BYTES, ANY_USE);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    snprintf(draft, sizeof draft, "/tmp/perf-%d.new", getpid());
    spin(0.05); /* until the library has its best clock */
    for (int number = 1; number <= FUNCTIONS; number++) {
        if (is("dumped"))
            write_dump(number);
        else if (!is("late"))
            write_map(number);
        run(number);
        if (is("late") && number < FUNCTIONS)
            write_map(number);
    }
    unlink(path);
    return ok();
}
