#include "base/proc.h"

#include <dirent.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STATE_FIELD = 3, THREADS_FIELD = 20, START_FIELD = 22 }; /* of /proc/PID/stat */

FILE *proc_open(uint32_t pid, const char *part)
{
    return fopen(phrase_of("/proc/%u/%s", pid, part).text, "re");
}

static size_t read_part(uint32_t pid, const char *part, char *text, size_t room)
{
    FILE *file = proc_open(pid, part);
    const size_t size = file ? fread(text, 1, room - 1, file) : 0;

    if (file)
        fclose(file);
    text[size] = '\0';
    return size;
}

id_array proc_list(const char *folder)
{
    DIR *listing = opendir(folder);
    id_array numbers = {0};

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const unsigned number = (unsigned)strtoul(entry->d_name, NULL, 10);
        if (number > 0)
            array_push(&numbers, number);
    }
    if (listing)
        closedir(listing);
    return numbers;
}

uint32_t proc_status(uint32_t pid, const char *key, uint32_t otherwise)
{
    char status[8192];

    read_part(pid, "status", status, sizeof status);
    const char *line = strstr(status, phrase_of("\n%s", key).text);
    const char *last = line ? memrchr(line, '\t', strcspn(line + 1, "\n")) : NULL;
    return last ? (uint32_t)strtoul(last, NULL, 10) : otherwise;
}

struct phrase proc_name(uint32_t tid)
{
    struct phrase name;
    const size_t size = read_part(tid, "comm", name.text, sizeof name.text);

    name.text[size ? size - 1 : 0] = '\0';
    return name;
}

size_t proc_command(uint32_t pid, char *arguments, size_t room)
{
    return read_part(pid, "cmdline", arguments, room);
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool proc_is_stopped(uint32_t pid)
{
    char line[1024];

    read_part(pid, "stat", line, sizeof line);
    return strrchr(line, ')') && text_starts_with(strrchr(line, ')'), ") T");
}

double proc_start_s(uint32_t pid)
{
    char line[1024];

    read_part(pid, "stat", line, sizeof line);
    const char *field = strrchr(line, ')');
    if (!field || text_starts_with(field, ") X"))
        return 0;
    /* A main thread that has left is a zombie too, but then the process has other threads. */
    const bool is_zombie = text_starts_with(field, ") Z");
    for (int number = STATE_FIELD; field && number <= START_FIELD; number++) {
        field = strchr(field + 1, ' ');
        if (field && number == THREADS_FIELD && is_zombie && strtol(field, NULL, 10) <= 1)
            return 0;
    }
    if (!field)
        return 0;
    return seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) +
           strtod(field, NULL) / (double)sysconf(_SC_CLK_TCK);
}
