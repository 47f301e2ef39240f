/* What the compiler and the linker are told about a symbol. */
#ifndef ARCH_ATTRIBUTES_H
#define ARCH_ATTRIBUTES_H

#define EXPORTED __attribute__((visibility("default")))
#define NOT_EXPORTED __attribute__((visibility("hidden"))) /* so it is reached without the GOT */
#define NOT_INLINED __attribute__((noinline))

#endif
