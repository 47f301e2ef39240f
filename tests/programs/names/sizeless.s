# Hand-written code whose symbols have no size, as any processor's assembler takes it.
    .text
    .globl bare, described
bare:
    ret
local_helper:
    ret
local_helper.loop:
    ret
described:
    .cfi_startproc
    ret
inner_label:
    ret
    .cfi_endproc
.Lnameless:
    ret
    .section .note.GNU-stack, "", %progbits
