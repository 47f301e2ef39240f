/* The archives of elfutils 0.192 call these, and leave them out. Each is its namesake in
 * <search.h>, on a tree whose first member is the root. The tool never shares one between threads.
 */
#include <search.h>
#include <stddef.h>

typedef int comparison(const void *, const void *);

void eu_search_tree_init(void **root)
{
    *root = NULL;
}

void *eu_tsearch(const void *key, void **root, comparison *compare)
{
    return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, comparison *compare)
{
    return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, comparison *compare)
{
    return tdelete(key, root, compare);
}

void eu_tdestroy(void **root, void (*free_node)(void *))
{
    tdestroy(*root, free_node);
    *root = NULL;
}

void eu_search_tree_fini(void **root, void (*free_node)(void *))
{
    eu_tdestroy(root, free_node);
}
