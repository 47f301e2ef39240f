#include "base/proc.h"

#include <dirent.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "settings/duration.h"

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

uint64_t time_on(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static double seconds_on(clockid_t clock)
{
    return (double)time_on(clock) / 1e9;
}

bool proc_is_stopped(uint32_t pid)
{
    char line[1024];

    read_part(pid, "stat", line, sizeof line);
    return strrchr(line, ')') && text_starts_with(strrchr(line, ')'), ") T");
}

bool proc_ends_silently(uint32_t pid)
{
    enum { EXIT_SIGNAL_FIELD = 38 };
    char line[1024];

    read_part(pid, "stat", line, sizeof line);
    const char *field = strrchr(line, ')');
    for (int number = STATE_FIELD; field && number <= EXIT_SIGNAL_FIELD; number++)
        field = strchr(field + 1, ' ');
    return field && text_starts_with(field, " 0 ");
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

static bool is_live(uint32_t pid, uint32_t tid)
{
    char line[128];

    read_part(pid, phrase_of("task/%u/stat", tid).text, line, sizeof line);
    const char *end = strrchr(line, ')');
    return end && !text_starts_with(end, ") Z") && !text_starts_with(end, ") X");
}

uint32_t proc_live_thread(uint32_t pid)
{
    if (is_live(pid, pid))
        return pid;
    id_array tids = proc_list(phrase_of("/proc/%u/task", pid).text);
    uint32_t live = 0;
    for (size_t i = 0; i < tids.count && !live; i++)
        live = is_live(pid, tids.items[i]) ? tids.items[i] : 0;
    array_free(&tids);
    return live;
}

uint64_t proc_cpu_ns(uint32_t pid)
{
    clockid_t clock;

    return clock_getcpuclockid((pid_t)pid, &clock) == 0 ? time_on(clock) : 0;
}

uint64_t proc_exec_mark(uint32_t tid)
{
    char vector[1024];
    const size_t size = read_part(tid, "auxv", vector, sizeof vector);
    uint64_t mark = 0;

    for (size_t i = 0; i < size; i++)
        mark = mark * UINT64_C(0x100000001b3) + (uint8_t)vector[i];
    return mark;
}

bool proc_socket_is_stream(uint32_t tid, int descriptor)
{
    char protocol[32] = "";

    getxattr(phrase_of("/proc/%u/fd/%d", tid, descriptor).text, "system.sockprotoname", protocol,
             sizeof protocol - 1);
    return text_starts_with(protocol, "TCP") || strcmp(protocol, "UNIX-STREAM") == 0;
}

uint32_t proc_last_pid(void)
{
    FILE *file = fopen("/proc/loadavg", "re");
    char line[128];
    const char *last = file && fgets(line, sizeof line, file) ? strrchr(line, ' ') : NULL;

    if (file)
        fclose(file);
    return last ? (uint32_t)strtoul(last, NULL, 10) : 0;
}

/* The line has an id for each namespace, from that of /proc down to ours. */
bool proc_is_ours(void)
{
    char self[16] = "", status[8192];

    if (readlink("/proc/self", self, sizeof self - 1) < 0 || strtol(self, NULL, 10) != getpid())
        return false;
    read_part((uint32_t)getpid(), "status", status, sizeof status);
    return !strstr(status, "\nNSpid:") || strstr(status, phrase_of("\nNSpid:\t%s\n", self).text);
}
