/* Runs a seccomp filter, which is a program in classic BPF, as the kernel would. Signal-safe. */
#ifndef BASE_BPF_H
#define BASE_BPF_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>

/* A program that the kernel would refuse gives any verdict, and stays within its bounds. */
uint32_t bpf_verdict(struct sock_fprog program, const struct seccomp_data *call);

#endif
