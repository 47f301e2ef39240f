#include "attach/perf/kernel_symbols.h"

#include <string.h>

#include "base/demangle.h"
#include "base/text.h"

enum { SMALLEST_PAGE = 4096 };

/* Labels that only mark where a section of code ends. */
static bool is_end_mark(const char *name)
{
    return strcmp(name, "_etext") == 0 || strcmp(name, "_einittext") == 0 ||
           text_ends_with(name, "_text_end");
}

/* "ffffffffc0a01000 t ext4_sync_file.cold\t[ext4]" */
static void read_line(struct kernel_symbols *symbols, char *line)
{
    struct kernel_symbol symbol = {.start = strtoull(line, &line, 16)};

    if (symbol.start == 0 || strlen(line) < strlen(" t x"))
        return;
    const char kind = line[1];
    char *module = line + strlen(" t ");
    const char *name = strsep(&module, "\t\n");

    if (strchr("tTwW", kind) && !is_end_mark(name))
        symbol.name = pool_intern(&symbols->texts, (struct bytes){name, symbol_stem_length(name)});
    if (module && *module)
        symbol.module = pool_intern(&symbols->texts, (struct bytes){module, strlen(module)});
    array_push(&symbols->items, symbol);
}

/* Of aliases the last is found, so that is the one with the fewest underscores before it. */
static int by_start(const void *a, const void *b, void *unused)
{
    const struct kernel_symbol *first = a, *second = b;

    (void)unused;
    if (first->start != second->start)
        return ORDER(first->start, second->start);
    if (!first->name || !second->name)
        return ORDER(first->name != NULL, second->name != NULL);
    const int order = ORDER(strspn(second->name, "_"), strspn(first->name, "_"));
    return order ? order : strcmp(second->name, first->name);
}

bool kernel_symbols_read(struct kernel_symbols *symbols, FILE *kallsyms)
{
    char *line = NULL;
    size_t room = 0;

    while (getline(&line, &room, kallsyms) > 0)
        read_line(symbols, line);
    free(line);
    array_sort(&symbols->items, by_start, NULL);
    return symbols->items.count > 0;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
    array_free(&symbols->items);
    pool_free(&symbols->texts);
}

const char *kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address)
{
    const struct kernel_symbol *all = symbols->items.items;
    size_t low = 0, high = symbols->items.count;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;

    /* The list has no sizes, and code that is not on it can lie after a module or a BPF program. */
    const struct kernel_symbol *found = &all[low - 1];
    const bool is_bounded = low < symbols->items.count && all[low].module == found->module &&
                            !(found->module && text_starts_with(found->module, "[bpf]"));
    return is_bounded || address / SMALLEST_PAGE == found->start / SMALLEST_PAGE ? found->name
                                                                                 : NULL;
}
