#include "signal/base/proc.h"

#include <fcntl.h>

#include "signal/base/descriptor.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"

bool proc_read(const char *folder, pid_t id, const char *name, char *contents, size_t capacity)
{
    char buffer[64];
    struct sink path = TEXT_IN(buffer);

    text_add(&path, "/proc/");
    text_add(&path, folder);
    text_add_number(&path, (uint64_t)id, 10, 0);
    text_add(&path, "/");
    text_add(&path, name);
    const long file = sys(openat, AT_FDCWD, text_finish(&path), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    memset(contents, 0, capacity);
    const long size = sys(read, file, contents, capacity - 1);
    sys(close, file);
    if (size > 0 && contents[size - 1] == '\n')
        contents[size - 1] = '\0';
    return size > 0;
}

/* The file has three numbers: the time on a processor, the time on a queue, and the turns. */
struct schedule proc_schedule(pid_t tid)
{
    char line[72] = "";
    const char *next = line;
    uint64_t numbers[3];

    proc_read("self/task/", tid, "schedstat", line, sizeof line);
    for (size_t i = 0; i < 3; i++) {
        numbers[i] = text_read_number(&next, 10);
        next += *next == ' ';
    }
    return (struct schedule){numbers[1], numbers[2]};
}

struct status {
    pid_t tid;
    char text[4096];
};

static void read_status(void *argument)
{
    struct status *status = argument;

    proc_read("self/task/", status->tid, "status", status->text, sizeof status->text);
}

uint64_t proc_status_number(const char *label)
{
    const size_t length = strlen(label);
    struct status status = {.tid = (pid_t)sys(gettid)};

    descriptor_run_privately(read_status, &status);
    for (const char *at = status.text; at + length < status.text + sizeof status.text; at++) {
        if (memcmp(at, label, length) != 0)
            continue;
        for (at += length; *at == ' ';)
            at++;
        return text_read_number(&at, 10);
    }
    return 0;
}
