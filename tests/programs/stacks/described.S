/* Frames whose unwind data is valid, but not what a compiler writes. */
    .macro function name
    .globl \name
    .protected \name
    .type \name, @function
\name:
    .cfi_startproc
    .endm

    .macro save register
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
    .endm

    .macro take_back register
    pop \register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
    .endm

    .text

/* Its callers' frames can be found only from what it has saved. */
function spoils_registers
    .irp register, %rbx, %rbp, %r12, %r13, %r14, %r15
    save \register
    mov $-1, \register
    .endr
    .irp register, %r15, %r14, %r13, %r12, %rbp, %rbx
    take_back \register
    .endr
    ret
    .cfi_endproc

    .macro based_on register, callee
function based_on_\register
    save %\register
    mov %rsp, %\register
    .cfi_def_cfa_register %\register
    sub $200, %rsp
    and $-64, %rsp
    call \callee
    mov %\register, %rsp
    .cfi_def_cfa_register %rsp
    take_back %\register
    ret
    .cfi_endproc
    .endm

    based_on rbx, spoils_registers
    based_on r12, based_on_rbx
    based_on r13, based_on_r12
    based_on r14, based_on_r13
    based_on r15, based_on_r14
    based_on rbp, based_on_r15

/* As in OpenSSL: the old stack pointer lies in the aligned frame. */
function cfa_in_memory
    mov %rsp, %rax
    .cfi_def_cfa_register %rax
    sub $100, %rsp
    and $-32, %rsp
    mov %rax, 16(%rsp)
    .cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8 /* CFA = *(rsp + 16) + 8 */
    call spoils_registers
    mov 16(%rsp), %rsp
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc

/* A frame whose size is in a register. */
function cfa_by_arithmetic
    save %r12
    mov $12, %r12
    sub $96, %rsp
    .cfi_escape 0x0f, 7, 0x77, 16, 0x7c, 0, 0x38, 0x1e, 0x22 /* CFA = rsp + 16 + r12 * 8 */
    call cfa_in_memory
    add $96, %rsp
    .cfi_def_cfa %rsp, 16
    take_back %r12
    ret
    .cfi_endproc

/* Keeps the caller's frame pointer in another register, and then scrambled. */
function moves_frame_pointer
    save %r13
    mov %rbp, %r13
    .cfi_register %rbp, %r13
    xor %ebp, %ebp
    call cfa_by_arithmetic
    not %r13
    .cfi_escape 0x16, 6, 3, 0x7d, 0, 0x20 /* rbp = ~r13 */
    call spoils_registers
    not %r13
    .cfi_register %rbp, %r13
    mov %r13, %rbp
    .cfi_restore %rbp
    take_back %r13
    ret
    .cfi_endproc

function expressions
    save %rbp
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    call moves_frame_pointer
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
