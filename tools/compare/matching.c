#include "compare/matching.h"

#include <string.h>

#include "base/text.h"
#include "format/sink.h"

enum { MOST_FOLDERS = 8, MOST_MOVES = 8, MOST_VOTES = 1 << 16 };

/* A file or a function that has no partner yet. Those with equal keys are one group. The first
 * key is one of the matcher's texts. */
struct candidate {
    const void *key[3];
    enum side side;
    uint32_t id, line;
};

struct text {
    const char *text;
};

struct matcher {
    const struct profile *const *profiles;
    TABLE(struct text) files[SIDES];
    const char **names[SIDES]; /* of the functions, among `texts` */
    text_map is_fileless[SIDES];
    struct match *of_files[SIDES], **of_functions;
    ARRAY(struct candidate) candidates;
    struct text_pool texts;
};

/* The candidates of a group, by side and in the order of their lines. */
struct group {
    const struct candidate *first[SIDES];
    size_t count[SIDES];
};

typedef void group_matcher(struct group group, struct match *const matches[SIDES]);

static const char *pooled(struct matcher *matcher, const char *text)
{
    return pool_intern(&matcher->texts, bytes_of_text(text));
}

static struct match *no_matches(size_t count)
{
    struct match *matches = allocate(count + 1, sizeof *matches);

    for (size_t id = 0; id < count; id++)
        matches[id].partner = NOT_FOUND;
    return matches;
}

static void pair(struct match *const matches[SIDES], uint32_t before, uint32_t after)
{
    matches[BEFORE][before] = (struct match){after, false};
    matches[AFTER][after] = (struct match){before, false};
}

static void match_if_alone(struct group group, struct match *const matches[SIDES])
{
    if (group.count[BEFORE] == 1 && group.count[AFTER] == 1)
        pair(matches, group.first[BEFORE]->id, group.first[AFTER]->id);
}

static void match_or_doubt(struct group group, struct match *const matches[SIDES])
{
    for (enum side side = BEFORE; side < SIDES; side++) {
        for (size_t i = 0; i < group.count[side]; i++)
            matches[side][group.first[side][i].id].is_doubtful = true;
    }
    match_if_alone(group, matches);
}

static bool is_free(struct group group, struct match *const matches[SIDES], enum side side,
                    size_t index)
{
    return matches[side][group.first[side][index].id].partner == NOT_FOUND;
}

/* The number of lines by which the most of them would have moved; of equals, the smallest. */
static long likeliest_move(struct group group, struct match *const matches[SIDES])
{
    struct move {
        long lines;
        size_t votes;
    } best = {0, 0};
    TABLE(struct move) moves = {0};
    const size_t pairs = group.count[BEFORE] * group.count[AFTER];

    for (size_t i = 0; i < pairs && pairs <= MOST_VOTES; i++) {
        const size_t before = i / group.count[AFTER], after = i % group.count[AFTER];
        const struct move key = {
            (long)group.first[AFTER][after].line - group.first[BEFORE][before].line, 0};
        if (!is_free(group, matches, BEFORE, before) || !is_free(group, matches, AFTER, after))
            continue;
        const uint32_t id = table_intern(&moves, &key, lines);
        if (++moves.items[id].votes > best.votes ||
            (moves.items[id].votes == best.votes && labs(key.lines) < labs(best.lines)))
            best = moves.items[id];
    }
    table_free(&moves);
    return best.lines;
}

/* Namesakes in one file move in blocks, and each side may have sampled only some of them. */
static void match_by_line(struct group group, struct match *const matches[SIDES])
{
    match_if_alone(group, matches);
    for (int round = 0; round < MOST_MOVES && group.count[BEFORE] + group.count[AFTER] > 2;
         round++) {
        const long move = likeliest_move(group, matches);
        for (size_t i = 0, j = 0; i < group.count[BEFORE] && j < group.count[AFTER];) {
            const long gap = (long)group.first[AFTER][j].line - group.first[BEFORE][i].line - move;
            if (gap == 0 && is_free(group, matches, BEFORE, i) && is_free(group, matches, AFTER, j))
                pair(matches, group.first[BEFORE][i].id, group.first[AFTER][j].id);
            i += gap >= 0;
            j += gap <= 0;
        }
    }
}

static int by_key_side_and_line(const void *a, const void *b)
{
    const struct candidate *first = a, *second = b;
    const int order = memcmp(first->key, second->key, sizeof first->key);

    return order                         ? order
           : first->side != second->side ? ORDER(first->side, second->side)
                                         : ORDER(first->line, second->line);
}

/* By counting, on the first key, which few share; then each run of equals by the rest. */
static struct candidate *sorted_candidates(const struct matcher *matcher)
{
    const size_t texts = matcher->texts.texts.count;
    struct candidate *sorted = allocate(matcher->candidates.count, sizeof *sorted);
    uint32_t *next = allocate(texts + 1, sizeof *next);

    FOR_EACH (candidate, &matcher->candidates)
        next[pool_id(candidate->key[0]) + 1]++;
    for (size_t id = 1; id < texts; id++)
        next[id] += next[id - 1];
    FOR_EACH (candidate, &matcher->candidates)
        sorted[next[pool_id(candidate->key[0])]++] = *candidate;
    for (size_t id = 0, start = 0; id < texts; start = next[id++]) {
        if (next[id] - start > 1)
            qsort(sorted + start, next[id] - start, sizeof *sorted, by_key_side_and_line);
    }
    free(next);
    return sorted;
}

/* Uses up the candidates. */
static void match_groups(struct matcher *matcher, group_matcher *match,
                         struct match *const matches[SIDES])
{
    if (matcher->candidates.count == 0)
        return;
    struct candidate *all = sorted_candidates(matcher);

    for (size_t start = 0, end = 0; start < matcher->candidates.count; start = end) {
        struct group group = {.first = {&all[start]}};
        while (end < matcher->candidates.count &&
               memcmp(all[end].key, all[start].key, sizeof all->key) == 0)
            group.count[all[end++].side]++;
        group.first[AFTER] = group.first[BEFORE] + group.count[BEFORE];
        if (group.count[BEFORE] > 0 && group.count[AFTER] > 0)
            match(group, matches);
    }
    matcher->candidates.count = 0;
    free(all);
}

static const char *end_of_path(const char *path, int folders)
{
    const char *start = path + strlen(path);

    while (start > path && (start[-1] != '/' || folders-- > 0))
        start--;
    return start;
}

static bool is_script(const struct profile *profile, const char *path)
{
    FOR_EACH (process, &profile->processes) {
        const char *at = strstr(process->command, text_base_name(path));
        if (at && at > process->command && strchr(" /", at[-1]))
            return true;
    }
    return false;
}

/* By their whole paths, by ever less of their ends, and last as the script that each side ran. */
static void match_files(struct matcher *matcher)
{
    for (int folders = MOST_FOLDERS + 1; folders >= -1; folders--) {
        for (enum side side = BEFORE; side < SIDES; side++) {
            for (uint32_t id = 0; id < matcher->files[side].count; id++) {
                const char *path = matcher->files[side].items[id].text;
                if (matcher->of_files[side][id].partner != NOT_FOUND || !*path ||
                    (folders < 0 && !is_script(matcher->profiles[side], path)))
                    continue;
                const char *key = folders > MOST_FOLDERS ? path
                                  : folders < 0          ? ""
                                                         : end_of_path(path, folders);
                array_push(&matcher->candidates,
                           (struct candidate){{pooled(matcher, key)}, side, id, 0});
            }
        }
        match_groups(matcher, match_if_alone, matcher->of_files);
    }
}

/* One address for the file on both sides, or NULL if it is not known on both. */
static const void *shared_file(struct matcher *matcher, enum side side, const char *path)
{
    const struct text key = {path};
    const uint32_t id = table_intern(&matcher->files[side], &key, text);
    const uint32_t partner = matcher->of_files[side][id].partner;

    return partner == NOT_FOUND ? NULL : &matcher->of_files[BEFORE][side == BEFORE ? id : partner];
}

/* What a function has to share with its partner, beside its name. */
enum clue { BY_FILE = 1, BY_MODULE = 2 };

/* JavaScript's anonymous functions have their place in their name. */
static const char *name_of(struct matcher *matcher, const struct function *function)
{
    const bool has_place =
        function->kind == FUNCTION_GENERATED && text_starts_with(function->name, "(anonymous ");

    return pooled(matcher, has_place ? "(anonymous)" : function->name);
}

static void offer(struct matcher *matcher, enum side side, uint32_t id, unsigned clues)
{
    const struct function *function = &matcher->profiles[side]->functions.items[id];

    if (matcher->of_functions[side][id].partner != NOT_FOUND)
        return;
    const void *file = shared_file(matcher, side, function->file);
    const char *name = matcher->names[side][id];
    /* A script's functions belong to their file; a compiled one may follow its file's renaming. */
    const bool is_bound_to_file =
        (file || (function->kind == FUNCTION_GENERATED && *function->file)) &&
        !*text_map_at(&matcher->is_fileless[!side], name);

    if (clues & BY_FILE ? file != NULL : !is_bound_to_file)
        array_push(
            &matcher->candidates,
            (struct candidate){{name, clues & BY_FILE ? file : NULL,
                                clues & BY_MODULE ? pooled(matcher, function->module) : NULL},
                               side,
                               id,
                               function->line});
}

void match_functions(const struct profile *const profiles[SIDES], struct match *matches[SIDES])
{
    static const struct {
        unsigned clues;
        group_matcher *match;
    } passes[] = {{BY_FILE | BY_MODULE, match_by_line},
                  {BY_FILE, match_by_line},
                  {BY_MODULE, match_if_alone},
                  {0, match_or_doubt}};
    struct matcher matcher = {.profiles = profiles, .of_functions = matches};

    for (enum side side = BEFORE; side < SIDES; side++) {
        const char **name = matcher.names[side] =
            allocate(profiles[side]->functions.count, sizeof *name);
        FOR_EACH (function, &profiles[side]->functions) {
            const struct text file = {function->file};
            table_intern(&matcher.files[side], &file, text);
            *name = name_of(&matcher, function);
            *text_map_at(&matcher.is_fileless[side], *name++) |= !*function->file;
        }
        matcher.of_files[side] = no_matches(matcher.files[side].count);
        matches[side] = no_matches(profiles[side]->functions.count);
    }
    match_files(&matcher);
    for (size_t pass = 0; pass < LENGTH(passes); pass++) {
        for (enum side side = BEFORE; side < SIDES; side++) {
            for (uint32_t id = 0; id < profiles[side]->functions.count; id++)
                offer(&matcher, side, id, passes[pass].clues);
        }
        match_groups(&matcher, passes[pass].match, matches);
    }
    for (enum side side = BEFORE; side < SIDES; side++) {
        table_free(&matcher.files[side]);
        array_free(&matcher.is_fileless[side]);
        free(matcher.names[side]);
        free(matcher.of_files[side]);
    }
    array_free(&matcher.candidates);
    pool_free(&matcher.texts);
}
