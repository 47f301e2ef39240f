#include "model/shown_names.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "model/function_name.h"
#include "model/name_text.h"

enum { LONGEST_IN_FULL = 56, LONGEST_HINT = 24, MOST_HINTS = 3 };

/* A whole name that needs a label, or later a function. */
struct entry {
    const char *name;
    const struct function *function;
    const char *label;
    bool collides; /* some other entry began with the same label */
    bool is_settled;
};

/* The entries' texts are those of `home`, one of the profiles. */
struct chooser {
    struct profile *home;
    ARRAY(struct entry) entries;
};

/* A longer label for an entry, or NULL. `way` picks among those of one kind. */
typedef const char *lengthener(struct chooser *chooser, const struct entry *entry, unsigned way);

static const char *joined(struct chooser *chooser, const char *label, const char *more)
{
    char *text = allocate(strlen(label) + strlen(more) + 1, 1);

    stpcpy(stpcpy(text, label), more);
    label = profile_text(chooser->home, text);
    free(text);
    return label;
}

/* Returns whether there are any. */
static bool find_collisions(struct chooser *chooser)
{
    text_map uses = {0};
    bool is_any = false;

    FOR_EACH (entry, &chooser->entries)
        ++*text_map_at(&uses, entry->label);
    FOR_EACH (entry, &chooser->entries) {
        entry->collides = *text_map_at(&uses, entry->label) > 1;
        entry->is_settled = !entry->collides;
        is_any |= entry->collides;
    }
    array_free(&uses);
    return is_any;
}

/* Settles each entry whose longer label would fit none that it collides with. Returns whether any
 * is left. */
static bool try_labels(struct chooser *chooser, lengthener *lengthen, unsigned way)
{
    const char **longer = allocate(chooser->entries.count + 1, sizeof *longer);
    text_map uses = {0};
    bool is_any_left = false;

    for (size_t id = 0; id < chooser->entries.count; id++) {
        if (chooser->entries.items[id].collides)
            longer[id] = lengthen(chooser, &chooser->entries.items[id], way);
        if (longer[id])
            ++*text_map_at(&uses, longer[id]);
    }
    for (size_t id = 0; id < chooser->entries.count; id++) {
        struct entry *entry = &chooser->entries.items[id];
        if (!entry->is_settled && longer[id] && *text_map_at(&uses, longer[id]) == 1) {
            entry->label = longer[id];
            entry->is_settled = true;
        }
        is_any_left |= !entry->is_settled;
    }
    array_free(&uses);
    free(longer);
    return is_any_left;
}

static const char *with_parts(struct chooser *chooser, const struct entry *entry, unsigned parts)
{
    char text[LONGEST_IN_FULL];
    struct sink out = sink_over(text, sizeof text);

    if (!name_text_shorten(&out, entry->name, parts))
        return NULL;
    const char *label = profile_bytes(chooser->home, sink_contents(&out));
    return strcmp(label, entry->function->short_name) != 0 ? label : NULL;
}

enum place { BY_FILE, BY_MODULE, BY_LINE, BY_FOLDER, BY_MODULE_AND_LINE, PLACES };

static const char *with_folder(const char *path)
{
    const char *name = text_base_name(path);
    const char *slash = name > path ? memrchr(path, '/', (size_t)(name - 1 - path)) : NULL;

    return slash ? slash + 1 : path;
}

/* Here an entry's name is the label that its function's whole name was given. */
static const char *with_place(struct chooser *chooser, const struct entry *entry, unsigned place)
{
    const struct function *function = entry->function;
    const char *file = text_base_name(function->file), *module = function->module;
    const bool has_module = place == BY_MODULE || place == BY_MODULE_AND_LINE;

    if ((has_module && !*module) || (place != BY_MODULE && !*file))
        return NULL;
    const struct phrase words = place == BY_FILE     ? phrase_of(" (%s)", file)
                                : place == BY_MODULE ? phrase_of(" (%s)", module)
                                : place == BY_LINE   ? phrase_of(" (%s:%u)", file, function->line)
                                : place == BY_FOLDER
                                    ? phrase_of(" (%s)", with_folder(function->file))
                                    : phrase_of(" (%s, %s:%u)", module, file, function->line);
    return place == BY_LINE && !function->line ? NULL : joined(chooser, entry->name, words.text);
}

static bool is_in_word(char character)
{
    return isalnum((uint8_t)character) || (uint8_t)character > 127 || character == '_' ||
           character == ':' || character == '#';
}

/* The qualified name, number or run of & and * that comes next in a list of types. */
static struct bytes next_word(const char *text)
{
    size_t size = 0;

    text += strspn(text, " ,<({[");
    while (is_in_word(text[size]))
        size++;
    return (struct bytes){text, size ? size : strspn(text, "&*-")};
}

static struct phrase hint_of(struct phrase hints, struct bytes word)
{
    const char *start = word.data, *end = start + word.size;
    const char *colon = memrchr(start, ':', word.size);

    if (word.size > LONGEST_HINT && colon && colon + 1 < end)
        start = colon + 1;
    return start == end ? hints
                        : phrase_of("%s%s%.*s", hints.text, *hints.text ? ", " : "",
                                    (int)(end - start), start);
}

/* Adds to each label the words at which its whole name parts from the others, which are sorted. */
static void add_hints(struct chooser *chooser, const unsigned *collisions, size_t count,
                      struct phrase hints, int left)
{
    struct entry *entries = chooser->entries.items;
    const char *first = entries[collisions[0]].name, *last = entries[collisions[count - 1]].name;
    size_t alike = 0;

    if (count == 1 || left == 0) {
        for (size_t i = 0; i < count && *hints.text; i++)
            entries[collisions[i]].label = joined(chooser, entries[collisions[i]].label,
                                                  phrase_of(" [%.150s]", hints.text).text);
        return;
    }
    while (first[alike] && first[alike] == last[alike])
        alike++;
    while (alike > 0 && is_in_word(first[alike - 1]) &&
           (is_in_word(first[alike]) || is_in_word(last[alike])))
        alike--;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        const char *rest = entries[collisions[start]].name + alike;
        const struct bytes word = next_word(rest);
        /* With one more character, "int" is not taken for the start of "int8". */
        const size_t size = (size_t)((const char *)word.data - rest) + word.size + 1;
        while (end < count && strncmp(rest, entries[collisions[end]].name + alike, size) == 0)
            end++;
        add_hints(chooser, collisions + start, end - start, hint_of(hints, word), left - 1);
    }
}

static int by_label_then_name(const void *a, const void *b, void *entries)
{
    const struct entry *first = (struct entry *)entries + *(const unsigned *)a;
    const struct entry *second = (struct entry *)entries + *(const unsigned *)b;
    const int order = strcmp(first->label, second->label);

    return order ? order : strcmp(first->name, second->name);
}

static void hint_at_differences(struct chooser *chooser)
{
    struct entry *entries = chooser->entries.items;
    id_array rest = {0};

    FOR_EACH (entry, &chooser->entries) {
        if (!entry->is_settled)
            array_push(&rest, (unsigned)(entry - entries));
    }
    array_sort(&rest, by_label_then_name, entries);
    for (size_t start = 0, end = 1; start < rest.count; start = end++) {
        while (end < rest.count &&
               entries[rest.items[end]].label == entries[rest.items[start]].label)
            end++;
        add_hints(chooser, rest.items + start, end - start, (struct phrase){""}, MOST_HINTS);
    }
    array_free(&rest);
}

/* The last resort, which leaves no two labels alike. */
static void number_the_rest(struct chooser *chooser)
{
    text_map numbers = {0}, taken = {0};

    if (!find_collisions(chooser))
        return;
    FOR_EACH (entry, &chooser->entries)
        *text_map_at(&taken, entry->label) = 1;
    FOR_EACH (entry, &chooser->entries) {
        const char *label = entry->label;
        while (entry->collides && (*text_map_at(&taken, entry->label))++ > 0)
            entry->label =
                joined(chooser, label, phrase_of(" #%u", ++*text_map_at(&numbers, label)).text);
    }
    array_free(&numbers);
    array_free(&taken);
}

static const char *at_home(struct chooser *chooser, const struct profile *owner, const char *text)
{
    return owner == chooser->home ? text : profile_text(chooser->home, text);
}

static void show_as(const struct chooser *chooser, struct profile *owner, struct function *function,
                    const char *label)
{
    if (owner == chooser->home)
        function->shown_name = label;
    else if (strcmp(function->shown_name, label) != 0)
        function->shown_name = profile_text(owner, label);
}

/* Gives the entry of each function, profile after profile. */
static id_array add_names(struct chooser *chooser, struct profile *const *profiles, size_t count)
{
    text_map numbers = {0}; /* of the names' entries, from 1 */
    id_array entries = {0};

    for (size_t i = 0; i < count; i++) {
        FOR_EACH (function, &profiles[i]->functions) {
            const char *name = at_home(chooser, profiles[i], function->name);
            unsigned *number = text_map_at(&numbers, name);
            if (*number == 0) {
                const char *label = at_home(chooser, profiles[i], function->short_name);
                array_push(&chooser->entries,
                           (struct entry){.name = name, .function = function, .label = label});
                *number = (unsigned)chooser->entries.count;
            }
            array_push(&entries, *number - 1);
        }
    }
    array_free(&numbers);
    return entries;
}

static void tell_names_apart(struct profile *const *profiles, size_t count)
{
    struct chooser chooser = {.home = profiles[count - 1]};
    id_array entries = add_names(&chooser, profiles, count);
    const unsigned *entry = entries.items;

    if (find_collisions(&chooser)) {
        for (unsigned parts = 1; parts <= (WITH_TEMPLATE_ARGUMENTS | WITH_PARAMETERS) &&
                                 try_labels(&chooser, with_parts, parts);)
            parts++;
        hint_at_differences(&chooser);
        number_the_rest(&chooser);
    }
    for (size_t i = 0; i < count && chooser.entries.items && entry; i++) {
        FOR_EACH (function, &profiles[i]->functions)
            show_as(&chooser, profiles[i], function, chooser.entries.items[*entry++].label);
    }
    array_free(&entries);
    array_free(&chooser.entries);
}

static void add_namesake(struct chooser *chooser, const struct profile *owner,
                         const struct function *function)
{
    const char *label = at_home(chooser, owner, function->shown_name);

    array_push(&chooser->entries,
               (struct entry){.name = label, .function = function, .label = label});
}

/* With no `rows`, there is one profile, and a row for each of its functions. */
static void tell_namesakes_apart(struct profile *const *profiles, size_t count,
                                 uint32_t *const *rows)
{
    struct chooser chooser = {.home = profiles[count - 1]};

    for (size_t i = count; i-- > 0;) {
        for (size_t id = 0; id < profiles[i]->functions.count; id++) {
            if (!rows || rows[i][id] == chooser.entries.count)
                add_namesake(&chooser, profiles[i], &profiles[i]->functions.items[id]);
        }
    }
    if (find_collisions(&chooser)) {
        for (unsigned place = 0; place < PLACES && try_labels(&chooser, with_place, place);)
            place++;
        number_the_rest(&chooser);
    }
    for (size_t i = 0; i < count && chooser.entries.items; i++) {
        for (size_t id = 0; id < profiles[i]->functions.count; id++)
            show_as(&chooser, profiles[i], &profiles[i]->functions.items[id],
                    chooser.entries.items[rows ? rows[i][id] : id].label);
    }
    array_free(&chooser.entries);
}

void shown_names_choose(struct profile *profile)
{
    FOR_EACH (function, &profile->functions)
        function->short_name = function_shorten(profile, function);
    tell_names_apart(&profile, 1);
    FOR_EACH (function, &profile->functions)
        function->place = (uint32_t)strlen(function->shown_name);
    tell_namesakes_apart(&profile, 1, NULL);
}

void shown_names_share(struct profile *before, struct profile *after, uint32_t *const rows[2])
{
    struct profile *const profiles[] = {before, after};

    tell_names_apart(profiles, 2);
    tell_namesakes_apart(profiles, 2, rows);
}
