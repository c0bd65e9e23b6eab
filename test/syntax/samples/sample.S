/* Copies. */
#define WORD 8
.equ LIMIT, 10

.macro save reg
	push \reg
.endm

# A comment: not a label
SYM_FUNC_START(copy_page)
	mov r0, #1
1:	ret
.Ldone:
SYM_FUNC_END(copy_page)

message:
	.ascii "not_a_label: x"
TEXT runtime·memmove(SB), NOSPLIT, $0
