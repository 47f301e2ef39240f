#include "attach/ptrace/tracee.h"

#ifdef __x86_64__

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/proc.h"

enum {
    RESTART_UNLESS_HANDLED = 514, /* the kernel's ERESTARTNOHAND */
    CODE_SEGMENT_64 = 0x33,
    SYSCALL_BYTES = 2,
    MOST_IN_ONE_CALL = INT_MAX & -PAGE_BYTES,
};

typedef struct user_regs_struct machine_state;

bool tracee_is_supported(void)
{
    return true;
}

static bool get(uint32_t tid, machine_state *state)
{
    return ptrace(PTRACE_GETREGS, tid, 0, state) == 0;
}

long tracee_read(uint32_t tid, struct registers *registers)
{
    machine_state r;

    if (!get(tid, &r))
        return -1;
    *registers = (struct registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                     r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                                    r.cs == CODE_SEGMENT_64 ? REGISTER_BIT(REGISTER_COUNT) - 1 : 0};
    return (long)r.orig_rax < 0 ? -1 : (long)r.orig_rax;
}

/* close has given up its descriptor even when it fails. */
void tracee_undo_interruption(uint32_t tid)
{
    enum { CLOSE_32 = 6 };
    machine_state state;

    if (get(tid, &state) && (long)state.rax == -EINTR &&
        state.orig_rax != (state.cs == CODE_SEGMENT_64 ? SYS_close : CLOSE_32)) {
        state.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
        ptrace(PTRACE_SETREGS, tid, 0, &state);
    }
}

static bool is_blocking(uint32_t tid, uint64_t descriptor)
{
    FILE *file = proc_open(tid, phrase_of("fdinfo/%d", (int)descriptor).text);
    unsigned flags = O_NONBLOCK;

    if (file) {
        if (fscanf(file, "pos: %*s flags: %o", &flags) != 1)
            flags = O_NONBLOCK;
        fclose(file);
    }
    return !(flags & O_NONBLOCK);
}

/* They keep their own places, and have the destination and the size as third and fifth argument. */
static bool is_splice(uint64_t call)
{
    return call == SYS_splice || call == SYS_copy_file_range;
}

/* Whether the call moves all that it is asked to, unless a signal comes or there is an error. */
static bool moves_all(uint32_t tid, const struct transfer *transfer)
{
    const uint64_t descriptor = transfer->arguments[is_splice(transfer->call) ? 2 : 0];
    const uint64_t flags = transfer->arguments[transfer->call == SYS_sendmsg ? 2 : 3];
    struct stat file;

    if (transfer->call == SYS_getrandom)
        return true;
    if (stat(phrase_of("/proc/%u/fd/%d", tid, (int)descriptor).text, &file) != 0)
        return false;
    switch (transfer->call) {
    case SYS_read: /* of /dev/zero and /dev/urandom */
        return S_ISCHR(file.st_mode) && major(file.st_rdev) == MEM_MAJOR &&
               (minor(file.st_rdev) == 5 || minor(file.st_rdev) == 9);
    case SYS_splice:
    case SYS_copy_file_range:
    case SYS_sendfile: /* to a pipe, these move only what fits */
        return S_ISREG(file.st_mode) || (S_ISSOCK(file.st_mode) && is_blocking(tid, descriptor));
    case SYS_recvfrom:
        return flags == MSG_WAITALL && is_blocking(tid, descriptor) &&
               proc_socket_is_stream(tid, (int)descriptor);
    case SYS_sendto:
    case SYS_sendmsg:
        return !(flags & ~(uint64_t)(MSG_NOSIGNAL | MSG_MORE)) && is_blocking(tid, descriptor);
    default:
        return !S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode) && is_blocking(tid, descriptor);
    }
}

static uint64_t peek(uint32_t tid, uint64_t address)
{
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, tid, address, 0);
    return errno ? 0 : (uint64_t)word;
}

struct piece {
    uint64_t address, size;
};

static struct piece rest_of_vector(uint32_t tid, uint64_t vector, uint64_t count, uint64_t done)
{
    for (uint64_t i = 0; i < count && i < IOV_MAX; i++, vector += sizeof(struct iovec)) {
        const uint64_t size = peek(tid, vector + offsetof(struct iovec, iov_len));
        if (done < size)
            return (struct piece){peek(tid, vector) + done, size - done};
        done -= size;
    }
    return (struct piece){0};
}

/* The next bytes to move: none if all have been, or if the call is no transfer. */
static struct piece rest_of(uint32_t tid, const struct transfer *transfer)
{
    const uint64_t *given = transfer->arguments + (transfer->call != SYS_getrandom);
    const uint64_t done = transfer->done;

    switch (done < MOST_IN_ONE_CALL ? transfer->call : UINT64_MAX) {
    case SYS_read:
    case SYS_write:
    case SYS_sendto:
    case SYS_recvfrom:
    case SYS_getrandom:
        return (struct piece){given[0] + done, done < given[1] ? given[1] - done : 0};
    case SYS_sendfile: /* which keeps its own place */
        return (struct piece){0, done < given[2] ? given[2] - done : 0};
    case SYS_splice:
    case SYS_copy_file_range:
        return (struct piece){0, done < given[3] ? given[3] - done : 0};
    case SYS_writev:
        return rest_of_vector(tid, given[0], given[1], done);
    case SYS_sendmsg:
        return rest_of_vector(tid, peek(tid, given[0] + offsetof(struct msghdr, msg_iov)),
                              peek(tid, given[0] + offsetof(struct msghdr, msg_iovlen)), done);
    default:
        return (struct piece){0};
    }
}

static void put_result(uint32_t tid, machine_state state, struct transfer *transfer)
{
    state.rax = transfer->done;
    state.rdi = transfer->arguments[0];
    state.rsi = transfer->arguments[1];
    state.rdx = transfer->arguments[2];
    state.r10 = transfer->arguments[3];
    state.r8 = transfer->arguments[4];
    state.r9 = transfer->arguments[5];
    state.rip = transfer->pc;
    ptrace(PTRACE_SETREGS, tid, 0, &state);
    *transfer = (struct transfer){0};
}

/* The call stays the same, since a seccomp filter may allow no other. A vector's is given one piece
 * at a time, described below the red zone. */
static void put_call(uint32_t tid, machine_state state, struct transfer *transfer,
                     struct piece piece)
{
    const uint64_t vector = state.rsp - RED_ZONE_BYTES - sizeof piece - sizeof(struct msghdr);
    const uint64_t words[(sizeof piece + sizeof(struct msghdr)) / WORD_BYTES] = {
        piece.address, piece.size, 0, 0, vector, 1};

    if (transfer->call == SYS_writev || transfer->call == SYS_sendmsg) {
        for (size_t i = 0; i < LENGTH(words); i++)
            ptrace(PTRACE_POKEDATA, tid, vector + i * WORD_BYTES, words[i]);
        piece = transfer->call == SYS_writev
                    ? (struct piece){vector, 1}
                    : (struct piece){vector + sizeof piece, transfer->arguments[2]};
    }
    if (transfer->call == SYS_sendfile) {
        state.r10 = piece.size;
    } else if (is_splice(transfer->call)) {
        state.r8 = piece.size;
        /* Once it has moved something, it does not wait for an empty pipe. */
        state.r9 |= transfer->call == SYS_splice ? SPLICE_F_NONBLOCK : 0;
    } else {
        *(transfer->call == SYS_getrandom ? &state.rdi : &state.rsi) = piece.address;
        *(transfer->call == SYS_getrandom ? &state.rsi : &state.rdx) = piece.size;
    }
    state.rax = transfer->call;
    state.rip = transfer->pc - SYSCALL_BYTES;
    ptrace(PTRACE_SETREGS, tid, 0, &state);
    transfer->has_entered = false;
}

bool transfer_resume(uint32_t tid, struct transfer *transfer)
{
    machine_state r;

    if (!get(tid, &r) || r.cs != CODE_SEGMENT_64 || (long)r.rax <= 0)
        return false;
    const struct transfer cut = {.done = r.rax,
                                 .call = r.orig_rax,
                                 .arguments = {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9},
                                 .pc = r.rip};
    const struct piece rest = rest_of(tid, &cut);
    if (rest.size == 0 || !moves_all(tid, &cut))
        return false;
    *transfer = cut;
    put_call(tid, r, transfer, rest);
    return true;
}

/* A signal or a stop ends it, as it would have ended the program's own call. */
bool transfer_step(uint32_t tid, struct transfer *transfer, bool is_at_call)
{
    machine_state state;

    if (!get(tid, &state))
        return false;
    if (is_at_call && !transfer->has_entered)
        return transfer->has_entered = true;
    if (is_at_call && (long)state.rax > 0) {
        const bool is_whole_piece = state.rax == rest_of(tid, transfer).size;
        transfer->done += state.rax;
        const struct piece rest = rest_of(tid, transfer);
        if (is_whole_piece && rest.size > 0 && !transfer->is_abandoned) {
            put_call(tid, state, transfer, rest);
            return true;
        }
    }
    put_result(tid, state, transfer);
    return false;
}

#endif
