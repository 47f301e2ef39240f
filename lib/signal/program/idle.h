/* Writes the profile before a thread blocks. Samples are otherwise written on a later tick, and a
 * process that goes idle may be killed before it has one. A timer would do, but its signal could
 * cut a system call short. Signal-safe; errno is left alone. */
#ifndef PROGRAM_IDLE_H
#define PROGRAM_IDLE_H

/* For the wrappers. Each costs a few loads unless a write may be worth it. */
void idle_before_wait(void);
void idle_before_receiving(int file);

#endif
