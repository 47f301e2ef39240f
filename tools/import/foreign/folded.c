/* Folded stacks: a line of "main;work;leaf 12" for each. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "import/foreign/foreign_name.h"
#include "import/foreign/text_lines.h"
#include "import/import.h"
#include "settings/duration.h"

enum { MOST_WARNINGS = 10, LONGEST_COUNT = 64 };

static const double LARGEST_COUNT = 1e18;
static const char no_break_space[] = "\xc2\xa0";

/* Part of a line. */
struct span {
    const char *start, *end;
};

struct reader {
    struct profile *profile;
    const struct source *source;
    struct text_lines lines;
    text_map locations; /* of each frame's text, so that it is demangled once */
    size_t good_lines, bad_lines, lines_of_two_counts;
    bool has_calls; /* some line has more than one frame */
    struct phrase first_flaw;

    /* Austin's header says that each line is one sample, and what its number measures. */
    bool is_austins;
    struct metric metric;
};

static size_t length_of(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool starts_with(struct span span, const char *text)
{
    return length_of(span) >= strlen(text) && memcmp(span.start, text, strlen(text)) == 0;
}

/* The size of the space that the span starts with, or 0. Text pasted from a page has no-break ones,
 * and an old DOS file ends in Ctrl-Z. */
static size_t space_at(struct span span)
{
    if (span.start < span.end && (isspace((uint8_t)*span.start) || *span.start == '\x1a'))
        return 1;
    return starts_with(span, no_break_space) ? strlen(no_break_space) : 0;
}

static size_t space_before(struct span span)
{
    for (size_t size = 1; size <= strlen(no_break_space) && size <= length_of(span); size++) {
        if (space_at((struct span){span.end - size, span.end}) == size)
            return size;
    }
    return 0;
}

static struct span trimmed(struct span span)
{
    while (space_at(span))
        span.start += space_at(span);
    while (space_before(span))
        span.end -= space_before(span);
    return span;
}

/* Gives what is wrong with the word, or NULL. */
static const char *parse_count(struct span word, double *count)
{
    static const char no_count[] = "does not end in a count";
    char text[LONGEST_COUNT] = "", *end;

    if (length_of(word) >= sizeof text)
        return no_count;
    memcpy(text, word.start, length_of(word));
    if (strspn(text, "0123456789.,eE+-") != length_of(word))
        return no_count;

    char *comma = strchr(text, ',');
    if (comma && text[0] != '0' && strspn(comma + 1, "0123456789") == 3)
        return "has a count whose comma could mark thousands or decimals (write 1234 or 1.234)";
    if (comma)
        *comma = '.';
    *count = strtod(text, &end);
    if (*end || end == text)
        return no_count;
    return *count < 0 ? "has a count below zero"
                      : (*count > LARGEST_COUNT ? "has a count that is too large" : NULL);
}

static bool past_limit(const struct reader *reader, int limit, const char *things)
{
    return complain("%s passes the limit of %d %s, at line %zu", reader->source->name, limit,
                    things, reader->lines.number);
}

static uint32_t location_of(struct reader *reader, struct span name)
{
    struct profile *profile = reader->profile;
    const char *text = profile_bytes(profile, (struct bytes){name.start, length_of(name)});
    unsigned *location = text_map_at(&reader->locations, text);

    if (!*location) {
        const struct frame frame = {.function =
                                        foreign_function(profile, (struct function){.name = text})};
        *location =
            profile_location(profile, (struct location){.frame = profile_frame(profile, frame)});
    }
    return *location;
}

static bool add_stack(struct reader *reader, struct span names, double count)
{
    struct profile *profile = reader->profile;
    uint32_t stack = 0;

    for (const char *end = names.start; end < names.end; names.start = end + (end < names.end)) {
        end = memchr(names.start, ';', length_of(names));
        reader->has_calls |= end != NULL;
        end = end ? end : names.end;
        const struct span name = trimmed((struct span){names.start, end});
        if (length_of(name) == 0)
            continue;
        if (length_of(name) > MAX_NAME_BYTES)
            return past_limit(reader, MAX_NAME_BYTES, "bytes in a name");
        if (profile->stacks.items[stack].depth == MAX_STACK_DEPTH)
            return past_limit(reader, MAX_STACK_DEPTH, "frames in a stack");
        stack = profile_stack(profile, stack, location_of(reader, name));
    }
    if (reader->good_lines == 0)
        profile_measure(profile, reader->metric);
    profile_add(profile,
                (struct sample){.value = reader->metric.unit == UNIT_NANOSECONDS ? count * NS_PER_US
                                                                                 : count,
                                .count = reader->is_austins ? 1 : count,
                                .stack = stack});
    reader->good_lines++;
    return profile->stacks.count <= MAX_STACKS || past_limit(reader, MAX_STACKS, "distinct stacks");
}

static void skip_line(struct reader *reader, const char *flaw)
{
    const struct phrase words = phrase_of("line %zu %s", reader->lines.number, flaw);

    if (reader->bad_lines++ == 0)
        reader->first_flaw = words;
    if (reader->bad_lines <= MOST_WARNINGS)
        profile_warn(reader->profile, "%s: %s, and was skipped", reader->source->name, words.text);
}

static struct span last_word(struct span span)
{
    struct span rest = span;

    while (rest.end > rest.start && !space_before(rest))
        rest.end--;
    return (struct span){rest.end, span.end};
}

static bool ends_in_another_count(struct span names)
{
    const struct span word = last_word(trimmed(names));
    const struct span rest = trimmed((struct span){names.start, word.start});
    double count = 0;

    return length_of(rest) > 0 && rest.end[-1] != ';' && !parse_count(word, &count);
}

static void read_comment(struct reader *reader, struct span line)
{
    double us = 0;

    if (reader->good_lines > 0)
        return;
    if (starts_with(line, "# austin:")) {
        reader->is_austins = true;
        reader->metric = metric_of(METRIC_WALL, 0);
    }
    if (!reader->is_austins)
        return;
    if (starts_with(line, "# interval:") && !parse_count(last_word(line), &us))
        reader->metric.period = us * NS_PER_US;
    if (starts_with(line, "# mode: cpu"))
        reader->metric = metric_of(METRIC_CPU, reader->metric.period);
    if (starts_with(line, "# mode: memory"))
        reader->metric = (struct metric){METRIC_OTHER, UNIT_BYTES, "memory", "bytes", 0};
}

static bool read_line(struct reader *reader)
{
    const char *start = reader->lines.line.items;
    const struct span line = trimmed((struct span){start, start + reader->lines.line.count});
    double count = 0;

    if (reader->lines.line.count > MAX_LINE_BYTES)
        return past_limit(reader, MAX_LINE_BYTES, "bytes in a line");
    if (length_of(line) == 0 || starts_with(line, "#") || starts_with(line, "//")) {
        read_comment(reader, line);
        return true;
    }
    const struct span names = {line.start, last_word(line).start};

    /* A count after nothing but a space is how profilers write a sample with no stack. */
    const char *flaw = parse_count((struct span){names.end, line.end}, &count);
    if (!flaw && names.end == start)
        flaw = "has a count but no stack";
    if (memchr(line.start, '\0', length_of(line)))
        flaw = "is not text (save it as UTF-8, or as UTF-16 with a byte order mark)";
    reader->lines_of_two_counts += !flaw && ends_in_another_count(names);
    if (!flaw)
        return add_stack(reader, names, count);
    skip_line(reader, flaw);
    return true;
}

/* Prose has lines that end in a number too, but few, and hardly with semicolons. */
static bool judge_whole(const struct reader *reader)
{
    const char *name = reader->source->name;

    if (ferror(reader->source->file))
        return complain("cannot read %s: %s", name, strerror(errno));
    if (reader->good_lines + reader->bad_lines == 0)
        return complain("%s is not a profile: it has only comments and blank lines", name);
    if (reader->bad_lines > reader->good_lines * (reader->has_calls ? MOST_WARNINGS : 1))
        return complain("%s is not a profile: it is in no format that sampler knows, and as folded "
                        "stacks, its %s",
                        name, reader->first_flaw.text);
    if (reader->lines_of_two_counts == reader->good_lines)
        return complain("%s has two counts on each line, as a differential file has. Give `sampler "
                        "diff` the two profiles; or, if the first number is part of a name, put a "
                        "semicolon after it",
                        name);
    if (2 * reader->lines_of_two_counts > reader->good_lines)
        profile_warn(reader->profile,
                     "%s has two counts on most lines, and the first was read as part of a name",
                     name);
    if (reader->bad_lines > MOST_WARNINGS)
        profile_warn(reader->profile, "%s: in all, %s could not be read", name,
                     counted((double)reader->bad_lines, "line").text);
    return true;
}

static bool read_folded(struct profile *profile, const struct source *source)
{
    struct reader reader = {.profile = profile,
                            .source = source,
                            .lines = text_lines_of(source->file),
                            .metric = metric_of(METRIC_SAMPLES, 1)};
    bool ok = true;

    while (ok && text_lines_next_of(&reader.lines, source))
        ok = read_line(&reader);
    text_lines_free(&reader.lines);
    array_free(&reader.locations);
    return ok && judge_whole(&reader);
}

const struct importer folded_importer = {text_lines_recognises, read_folded};
