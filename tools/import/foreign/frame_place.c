#include "import/foreign/frame_place.h"

#include <regex.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_FRAME = 2048, MOST_GROUPS = 6 };

#define FILE_NAME "([^():]*[./][^():]*|<[^():]*>|node:[^():]*)"

/* The numbers are those of the groups. A column shows that the line is the function's first. */
static struct style {
    const char *pattern;
    int name, file, line, column;
    regex_t compiled;
} styles[] = {
    /* sampler's own, for JavaScript: (anonymous job.js:10) */
    {"^(\\(anonymous ([^()]+):([0-9]+)\\))$", 1, 2, 3, 3, {0}},
    /* py-spy, Go and sampler: load (job.py:10), load (job.py) */
    {"^(.+) \\(" FILE_NAME "(:[0-9]+)?(:[0-9]+)?\\)$", 1, 2, 3, 4, {0}},
    /* rbspy: load - job.rb:10 */
    {"^(.+) - " FILE_NAME "(:[0-9]+)(:[0-9]+)?$", 1, 2, 3, 4, {0}},
    /* V8: load /app/job.js:10:5 */
    {"^(.*) (file://)?" FILE_NAME "(:[0-9]+)(:[0-9]+)?$", 1, 3, 4, 5, {0}},
    /* Austin: /app/job.py:load:10 */
    {"^" FILE_NAME ":([^:]+)(:[0-9]+)$", 2, 1, 3, 0, {0}},
    /* async-profiler: Job.load:10 */
    {"^([^:]+)()(:[0-9]+)(_\\[.\\])?$", 1, 2, 3, 0, {0}},
};

static const char *text_of(struct profile *profile, const char *name, regmatch_t group)
{
    return group.rm_so < 0
               ? ""
               : profile_bytes(profile, (struct bytes){name + group.rm_so,
                                                       (size_t)(group.rm_eo - group.rm_so)});
}

/* Only its line tells one of these from the next. */
static bool is_anonymous(const char *name)
{
    return text_ends_with(name, ">") && strcmp(name, "<module>") != 0;
}

struct function frame_place_split(struct profile *profile, struct function function)
{
    const char *whole = function.name;
    regmatch_t groups[MOST_GROUPS];

    if ((function.file && *function.file) || strlen(whole) > LONGEST_FRAME ||
        !strchr("0123456789)]", whole[strlen(whole) - (*whole != '\0')]) || !strpbrk(whole, ": "))
        return function;
    for (struct style *style = styles; style < styles + LENGTH(styles); style++) {
        if ((!style->compiled.re_nsub && regcomp(&style->compiled, style->pattern, REG_EXTENDED)) ||
            regexec(&style->compiled, whole, MOST_GROUPS, groups, 0) != 0)
            continue;
        const char *line = text_of(profile, whole, groups[style->line]);
        const char *name = text_of(profile, whole, groups[style->name]);
        function.name = *name ? name : "(anonymous)";
        function.file = text_of(profile, whole, groups[style->file]);
        if (*line)
            function.kind = FUNCTION_GENERATED;
        if ((style->column && groups[style->column].rm_so >= 0) || is_anonymous(name))
            function.line = (uint32_t)strtoul(line + (*line == ':'), NULL, 10);
        break;
    }
    return function;
}
