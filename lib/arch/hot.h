/* A handler that last ran a millisecond ago spends most of its time waiting for memory, and each
 * page that it touches is a miss in the TLB. These keep what it needs together on few pages. */
#ifndef ARCH_HOT_H
#define ARCH_HOT_H

#define HOT __attribute__((section("hot_code")))          /* runs for nearly every sample */
#define HOT_ON_MISS __attribute__((section("miss_code"))) /* runs for each address that is new */
#define HOT_DATA __attribute__((section("hot_data")))

#endif
