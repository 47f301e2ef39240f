#include "import/foreign/perf_line.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define SPACES " \t"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

/* A command has 15 bytes, and so 8 words at most. Five fields can follow it. */
enum { MOST_WORDS = 13, LONGEST_NUMBER = 20 };

struct word {
    char *start;
    size_t size;
};

static struct word word_at(char *text)
{
    text += strspn(text, SPACES);
    return (struct word){text, strcspn(text, SPACES)};
}

static struct word word_after(struct word word)
{
    return word_at(word.start + word.size);
}

static bool is_made_of(struct word word, const char *characters)
{
    return word.size > 0 && word.size <= LONGEST_NUMBER &&
           strspn(word.start, characters) == word.size;
}

static bool ends_in_colon(struct word word)
{
    return word.size > 1 && word.start[word.size - 1] == ':';
}

static bool is_time(struct word word)
{
    return ends_in_colon(word) && strspn(word.start, DIGITS ".") == word.size - 1 &&
           memchr(word.start, '.', word.size);
}

static bool is_cpu(struct word word)
{
    return *word.start == '[' && is_made_of(word, "[]-" DIGITS);
}

static bool is_id(struct word word)
{
    return is_made_of(word, "/-" DIGITS);
}

/* "cpu_core/cycles/P:" and "cycles:ppp:" are both cycles. */
static const char *event_in(struct word word)
{
    static const char modifiers[] = "ukhIGHpPSDWebR";
    char *name = word.start;

    name[word.size - 1] = '\0';
    char *slash = strchr(name, '/'), *last = strrchr(name, ':');
    if (slash && slash != strrchr(name, '/')) {
        *strrchr(name, '/') = '\0';
        if (text_starts_with(name, "cpu_") || text_starts_with(name, "cpu/") ||
            text_starts_with(name, "armv"))
            name = slash + 1;
        else
            *slash = '\0'; /* its terms: cpu-clock/period=1000/ */
    } else if (last && !last[1 + strspn(last + 1, modifiers)]) {
        *last = '\0';
    }
    return name;
}

/* Reads the words before the time, or before the period, from the last. */
static void read_origin(const struct word *words, size_t count, struct perf_heading *heading)
{
    count -= count > 0 && is_cpu(words[count - 1]);
    if (count > 0 && is_id(words[count - 1])) {
        char *end;
        heading->tid = (uint32_t)strtol(words[--count].start, &end, 10);
        if (*end == '/') {
            heading->pid = heading->tid;
            heading->tid = (uint32_t)strtol(end + 1, NULL, 10);
        }
    }
    if (count > 0) {
        words[count - 1].start[words[count - 1].size] = '\0';
        heading->command = words[0].start;
    }
}

/* A command can have spaces, digits and colons, so the line is read outwards from the time, or else
 * from the event. */
bool perf_heading_parse(char *line, struct perf_heading *heading)
{
    struct word words[MOST_WORDS], word = word_at(line);
    size_t count = 0;

    while (!is_time(word) && !(count >= 2 && ends_in_colon(word) &&
                               (is_id(words[count - 1]) || is_cpu(words[count - 1])))) {
        if (word.size == 0 || count == MOST_WORDS)
            return false;
        words[count++] = word;
        word = word_after(word);
    }
    *heading = (struct perf_heading){.command = "", .event = "", .has_time = is_time(word)};
    if (heading->has_time) {
        word = word_after(word);
        const struct word next = word_after(word);
        if (is_made_of(word, DIGITS) && (next.size == 0 || ends_in_colon(next))) {
            heading->period = strtod(word.start, NULL);
            word = next;
        }
    } else if (count >= 3 && is_made_of(words[count - 1], DIGITS) &&
               (is_id(words[count - 2]) || is_cpu(words[count - 2]))) {
        heading->period = strtod(words[--count].start, NULL);
    }
    heading->rest = ends_in_colon(word) ? word_after(word).start : word.start;
    if (ends_in_colon(word))
        heading->event = event_in(word);
    read_origin(words, count, heading);
    return true;
}

/* The opening of the brackets that end the text, or NULL. A path may hold brackets too. */
static char *last_brackets(char *text)
{
    int depth = 0;

    if (!text_ends_with(text, ")"))
        return NULL;
    for (char *at = text + strlen(text) - 1; at >= text; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return at == text || at[-1] == ' ' ? at : NULL;
    }
    return NULL;
}

bool perf_frame_parse(char *line, struct perf_frame *frame)
{
    const struct word address = word_at(line);
    char *symbol = word_after(address).start;

    if (!is_made_of(address, HEX_DIGITS))
        return false;
    *frame = (struct perf_frame){strtoull(address.start, NULL, 16), symbol, "", false};

    char *brackets = last_brackets(symbol);
    if (brackets) {
        brackets[strlen(brackets) - 1] = '\0';
        brackets[brackets == symbol ? 0 : -1] = '\0';
        frame->is_inlined = strcmp(brackets + 1, "inlined") == 0;
        frame->binary = frame->is_inlined ? "" : brackets + 1;
    }
    char *offset = strrchr(symbol, '+');
    if (offset && text_starts_with(offset, "+0x") && !offset[3 + strspn(offset + 3, HEX_DIGITS)])
        *offset = '\0';
    return true;
}
