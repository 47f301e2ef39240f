/* Assembly with no unwind data, in the shapes that codecs and arithmetic libraries have. */
    .macro function name
    .type \name, @function
\name:
    .endm

    .text

function leaf
    mov $3, %ecx
1:  imul %rdi, %rax
    dec %ecx
    jnz 1b
    ret

function uses_frame_pointer_for_data
    push %rbx
    push %rbp
    mov $3, %ebp
1:  call leaf
    dec %ebp
    jnz 1b
    pop %rbp
    pop %rbx
    ret

/* Its locals still hold the return addresses of the calls before it. */
function has_stale_locals
    sub $88, %rsp
    mov $3, %ecx
1:  dec %ecx
    jnz 1b
    add $88, %rsp
    ret

function aligns_by_register
    push %r12
    mov %rsp, %r12
    sub $100, %rsp
    and $-32, %rsp
    call leaf
    mov %r12, %rsp
    pop %r12
    ret

function aligns_by_slot
    mov %rsp, %rax
    sub $100, %rsp
    and $-32, %rsp
    mov %rax, 64(%rsp)
    call uses_frame_pointer_for_data
    mov 64(%rsp), %rsp
    ret

function jumps_by_table
    push %rbx
    lea 1f(%rip), %rbx
    jmp *%rbx
1:  pop %rbx
    jmp leaf

function calls_back
    push %rbp
    mov %rsp, %rbp
    sub $32, %rsp
    call getpid@PLT
    leave
    ret

    .globl assembly
function assembly
    sub $8, %rsp
    call leaf
    call aligns_by_slot
    call has_stale_locals
    call aligns_by_register
    call jumps_by_table
    call calls_back
    add $8, %rsp
    ret

    .section .note.GNU-stack, "", @progbits
