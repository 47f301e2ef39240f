#include "lifecycle/file_name.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "signal/base/text.h"

bool file_name_is_per_process(const char *pattern)
{
    for (; pattern && *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p')
            return true;
        if (pattern[0] == '%' && pattern[1] == '%')
            pattern++;
    }
    return false;
}

static void add_literally(struct sink *pattern, const char *text)
{
    for (; *text; text++) {
        if (*text == '%')
            sink_byte(pattern, '%');
        sink_byte(pattern, (uint8_t)*text);
    }
}

static void end_with_slash(struct sink *path)
{
    if (path->size > 0 && path->data[path->size - 1] != '/')
        sink_byte(path, '/');
}

bool file_name_resolve(const char *pattern, struct sink *resolved)
{
    struct stat status;
    char folder[PATH_MAX];

    if ((!pattern || pattern[0] != '/') && getcwd(folder, sizeof folder))
        add_literally(resolved, folder);
    end_with_slash(resolved);
    const bool is_default = !pattern || (stat(pattern, &status) == 0 && S_ISDIR(status.st_mode));
    if (!is_default) {
        text_add(resolved, pattern);
    } else {
        add_literally(resolved, pattern && strcmp(pattern, ".") != 0 ? pattern : "");
        end_with_slash(resolved);
        text_add(resolved, "sampler-%n-%p.prof");
    }
    text_finish(resolved);
    return is_default;
}

void file_name_expand(const char *pattern, const struct process_record *process, uint64_t start_s,
                      struct sink *path)
{
    for (; *pattern; pattern++) {
        const bool is_field = pattern[0] == '%' && pattern[1] && strchr("npht%", pattern[1]);
        switch (is_field ? *++pattern : '\0') {
        case 'n':
            sink_bytes(path, process->program);
            break;
        case 'p':
            text_add_number(path, process->pid, 10, 0);
            break;
        case 'h':
            sink_bytes(path, process->host);
            break;
        case 't':
            text_add_time(path, start_s);
            break;
        default:
            sink_byte(path, (uint8_t)*pattern);
        }
    }
    text_finish(path);
}
