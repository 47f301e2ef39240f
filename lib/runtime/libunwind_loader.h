/* Loads libunwind where the program cannot bind to it: it defines the functions behind C++
 * exceptions too, and a program that got its versions would crash. */
#ifndef RUNTIME_LIBUNWIND_LOADER_H
#define RUNTIME_LIBUNWIND_LOADER_H

void libunwind_load(void);

#endif
