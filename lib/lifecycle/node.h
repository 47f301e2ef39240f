/* Has Node.js name its code in a perf map. The flags go straight to V8: on the command line the
 * program would see them, and a Worker that is handed them refuses to start.
 *
 * Even so, V8 then turns down a code cache that was made without them. So they are given only to a
 * Node.js that the user has named or asked a map of, and not to any that a launcher may start. */
#ifndef LIFECYCLE_NODE_H
#define LIFECYCLE_NODE_H

/* As the library loads. */
void node_init(void);

/* Before each thread is made. Node.js makes its first between reading its options and starting
 * V8, which is the time for flags. */
void node_before_thread(void);

#endif
