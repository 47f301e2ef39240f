#include "signal/record/labels.h"

#include <errno.h>

#include "format/sink.h"
#include "signal/base/intern.h"
#include "signal/base/sys.h"

/* A set's key in the table is its pairs in the order of their keys, as the file has them. */
static BULKY struct intern_table sets;

static void add_pair(struct sink *pairs, const char *key, const char *value)
{
    if (!*value)
        return;
    sink_bytes(pairs, (struct bytes){key, strlen(key) + 1});
    sink_bytes(pairs, (struct bytes){value, strlen(value) + 1});
}

int labels_change(uint32_t *set, const char *key, const char *value)
{
    const struct bytes before = *set ? intern_key(&sets, *set) : (struct bytes){"", 0};
    char buffer[LABELS_MAX_BYTES];
    struct sink pairs = sink_over(buffer, sizeof buffer);

    for (const char *old = before.data; old < (const char *)before.data + before.size;) {
        const char *old_value = old + strlen(old) + 1;
        const int order = strcmp(old, key);
        if (order >= 0) {
            add_pair(&pairs, key, value);
            value = "";
        }
        if (order != 0)
            add_pair(&pairs, old, old_value);
        old = old_value + strlen(old_value) + 1;
    }
    add_pair(&pairs, key, value);
    if (pairs.failed)
        return E2BIG;

    uint32_t id = pairs.size ? intern_find(&sets, sink_contents(&pairs)) : 0;
    if (pairs.size && !id && !(id = intern_add(&sets, sink_contents(&pairs), (struct bytes){0})))
        return ENOSPC;
    *set = id;
    return 0;
}

struct labels_record labels_describe(uint32_t set)
{
    return (struct labels_record){set, intern_key(&sets, set)};
}
