#include "commands/dumping.h"

#include <string.h>

#include "base/message.h"
#include "import/import.h"
#include "model/filter.h"
#include "symbols/symbols.h"
#include "views/thread_dump.h"

#define SEPARATORS ", \t\r\n"

enum { MOST_PID = 1 << 22 };

static void add_once(id_array *pids, unsigned pid)
{
    FOR_EACH (known, pids) {
        if (*known == pid)
            return;
    }
    array_push(pids, pid);
}

bool pids_parse(const char *list, id_array *pids)
{
    const char *next = list + strspn(list, SEPARATORS);

    do {
        char *end;
        const long pid = strtol(next, &end, 10);
        if (pid < 1 || pid > MOST_PID || !strchr(SEPARATORS, *end))
            return complain("\"%s\" is not a process id; pgrep finds one by name", list);
        add_once(pids, (unsigned)pid);
        next = end + strspn(end, SEPARATORS);
    } while (*next);
    return true;
}

bool dumping_read(struct profile *profile, const struct snapshot *snapshot,
                  const struct symbol_options *symbols, const struct hiding *hiding)
{
    const struct source source = {"the snapshot", snapshot->profile,
                                  .size = snapshot->profile_size};

    profile_init(profile);
    profile->query.keep = KEEP_THREADS;
    profile->query.hiding = hiding;
    if (!import_source(profile, &source))
        return false;
    symbols_resolve(profile, symbols);
    progress_clear();
    return profile_finish(profile);
}

struct phrase dumping_describe_waits(uint32_t pid)
{
    struct phrase waits = {""};
    struct snapshot snapshot;
    struct profile profile;

    if (snapshot_take(&snapshot, pid, false) == 0) {
        if (dumping_read(&profile, &snapshot, &(struct symbol_options){0}, &(struct hiding){0})) {
            struct thread_dump dump = thread_dump_of(&profile, pid, &snapshot.threads);
            waits = thread_dump_waits(&dump);
            thread_dump_free(&dump);
        }
        profile_free(&profile);
    }
    snapshot_free(&snapshot);
    return waits;
}
