/* What a profile knows of the heap. See heap.h. */
#ifndef MODEL_BLOCK_H
#define MODEL_BLOCK_H

#include "base/table.h"
#include "model/values.h"

struct block {
    uint64_t number;
    uint32_t process;
    uint32_t stretch; /* the latest in which it was in use */
    uint64_t allocated_ns;
    uint64_t since_ns, until_ns; /* in use from the first to just before the second, or 0 */
    struct event event;
    bool is_inherited; /* through a fork */
    bool is_left;      /* it was never freed; known once the heap is settled */
};

struct heap_stretch {
    uint32_t process;
    bool ends_in_loss;
    uint64_t end_ns;
};

/* The heap's size from this time on. */
struct heap_level {
    uint64_t time_ns;
    double bytes;
};

struct heap {
    TABLE(struct block) blocks;
    ARRAY(struct heap_stretch) stretches;
    size_t kept; /* by the last sweep */

    /* Complete after profile_finish. */
    ARRAY(struct heap_level) levels; /* with KEEP_HEAP */
    uint64_t peak_ns;                /* of the last run, with peak_space */
};

#endif
