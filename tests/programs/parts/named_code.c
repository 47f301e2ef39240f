/* A tiny JIT. It names one piece of code in its perf map, runs it, then puts another in its place.
 * It removes the map at the end. With an argument, it first gives the map to another user. */
#include "hosts/host.h"

static const unsigned char count_down[] = {
    0x55,             /*    push %rbp       */
    0x48, 0x89, 0xe5, /*    mov  %rsp, %rbp */
    0x48, 0xff, 0xcf, /* 1: dec  %rdi       */
    0x75, 0xfb,       /*    jnz  1b         */
    0x5d,             /*    pop  %rbp       */
    0xc3,             /*    ret             */
};

int main(int argc, char **argv)
{
    static const char *const names[] = {"first generated", "second generated"};
    char path[64], *code = map_pages(4096, PROT_READ | PROT_WRITE | PROT_EXEC);

    (void)argv;
    memcpy(code, count_down, sizeof count_down);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    CHECK(map && (argc == 1 || fchown(fileno(map), 12345, 12345) == 0));
    for (int i = 0; i < COUNT(names); i++) {
        fprintf(map, "not a line\n%lx %zx %s\n", (uintptr_t)code, sizeof count_down, names[i]);
        fflush(map);
        FOR_CPU (1)
            ((void (*)(long))code)(1000000);
    }
    unlink(path);
    return ok();
}
