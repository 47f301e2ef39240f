#include "import/foreign/unreadable.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"

#define MAGIC(text)                                                                                \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static const struct format {
    struct bytes magic;
    const char *words[2]; /* that its start holds */
    const char *what;
    const char *advice, *after_name; /* the file's name goes between them, if there are two */
} formats[] = {
    {MAGIC("PERFILE2"), .what = "perf's binary perf.data", "Convert it: perf script -i",
     "| sampler report -"},
    {MAGIC("FLR\0"), .what = "a Java Flight Recorder (JFR) recording",
     "Convert it with async-profiler's converter: jfrconv -o collapsed", "out.collapsed"},
    {MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), .what = "a gperftools CPU profile",
     "Convert it: go tool pprof -proto PROGRAM", "| sampler report -"},
    {MAGIC("\177ELF"), .what = "a program or a library (ELF)",
     "To profile a program: sampler record --", ""},
    {MAGIC("#!"), {"/bin/"}, "a script", "To profile a program: sampler record --", ""},
    {MAGIC("# callgrind format"), .what = "callgrind's output",
     "It holds no stacks to convert; read it with KCachegrind, or: callgrind_annotate", ""},
    {MAGIC(""),
     {"\nevents: ", "\nfn="},
     "callgrind's or cachegrind's output",
     "It holds no stacks to convert; read it with KCachegrind, or: callgrind_annotate",
     ""},
    {MAGIC("events: "),
     {"\nfn="},
     "callgrind's or cachegrind's output",
     "It holds no stacks to convert; read it with KCachegrind, or: callgrind_annotate",
     ""},
    {MAGIC("{"), {"speedscope.app/file-format"}, "a speedscope file", SPEEDSCOPE_ADVICE, NULL},
    {MAGIC("{"),
     {"\"traceEvents\""},
     "a Chrome trace",
     "Of Chrome's files, sampler reads the .cpuprofile, as `node --cpu-prof` writes it",
     NULL},
};

static bool matches(const struct format *format, struct bytes head)
{
    if (head.size < format->magic.size ||
        memcmp(head.data, format->magic.data, format->magic.size) != 0)
        return false;
    for (size_t i = 0; i < LENGTH(format->words) && format->words[i]; i++) {
        if (!memmem(head.data, head.size, format->words[i], strlen(format->words[i])))
            return false;
    }
    return true;
}

/* In quotes if a shell needs them. The caller frees it. */
static char *shell_word(const char *text)
{
    const char *special = text;

    while (isalnum((uint8_t)*special) || (*special && strchr("_-+./:,@%", *special)))
        special++;
    if (*text && !*special)
        return copy_of(text, strlen(text));
    char *word = allocate(4 * strlen(text) + 3, 1), *end = stpcpy(word, "'");
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return word;
}

bool refuse_if_unreadable(const char *name, struct bytes head)
{
    for (const struct format *format = formats; format < formats + LENGTH(formats); format++) {
        if (!matches(format, head))
            continue;
        char *word = shell_word(name);
        const char *after = format->after_name;
        complain("%s is not a profile that sampler reads, but %s. %s%s%s%s%s", name, format->what,
                 format->advice, after ? " " : "", after ? word : "", after && *after ? " " : "",
                 after ? after : "");
        free(word);
        return true;
    }
    return false;
}
