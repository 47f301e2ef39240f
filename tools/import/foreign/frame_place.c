#include "import/foreign/frame_place.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"

enum { LONGEST_FRAME = 2048, MOST_GROUPS = 6 };

#define DIGITS "0123456789"
#define FILE_NAME "([^():]*[./][^():]*|<[^():]*>|node:[^():]*)"

/* The numbers are those of the groups. A column shows that the line is the function's first.
 * `sign`, and the characters that may come last, spare most names the regular expression. */
static struct style {
    const char *sign, *endings, *pattern;
    int name, file, line, column;
    regex_t compiled;
} styles[] = {
    /* sampler's own, for JavaScript: (anonymous job.js:10) */
    {"(anonymous ", ")", "^(\\(anonymous ([^()]+):([0-9]+)\\))$", 1, 2, 3, 3, {0}},
    /* py-spy, Go and sampler: load (job.py:10), load (job.py) */
    {" (", ")", "^(.+) \\(" FILE_NAME "(:[0-9]+)?(:[0-9]+)?\\)$", 1, 2, 3, 4, {0}},
    /* rbspy: load - job.rb:10 */
    {" - ", DIGITS, "^(.+) - " FILE_NAME "(:[0-9]+)(:[0-9]+)?$", 1, 2, 3, 4, {0}},
    /* V8: load /app/job.js:10:5 */
    {" ", DIGITS, "^(.*) (file://)?" FILE_NAME "(:[0-9]+)(:[0-9]+)?$", 1, 3, 4, 5, {0}},
    /* Austin: /app/job.py:load:10 */
    {":", DIGITS, "^" FILE_NAME ":([^:]+)(:[0-9]+)$", 2, 1, 3, 0, {0}},
    /* async-profiler: Job.load:10 */
    {":", DIGITS "]", "^([^:]+)()(:[0-9]+)(_\\[.\\])?$", 1, 2, 3, 0, {0}},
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
    const size_t length = strlen(whole);
    regmatch_t groups[MOST_GROUPS];

    if ((function.file && *function.file) || length == 0 || length > LONGEST_FRAME)
        return function;
    for (struct style *style = styles; style < styles + LENGTH(styles); style++) {
        if (!strchr(style->endings, whole[length - 1]) || !strstr(whole, style->sign) ||
            (!style->compiled.re_nsub && !pattern_compile(&style->compiled, style->pattern, 0)) ||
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
