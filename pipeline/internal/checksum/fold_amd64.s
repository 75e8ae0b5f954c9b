#include "textflag.h"

// FOLD moves a vector on by 128 bytes, and adds the bytes that it lands on.
#define FOLD(sum, at) \
	VPCLMULQDQ $0x00, Y4, sum, Y5  \
	VPCLMULQDQ $0x11, Y4, sum, sum \
	VPXOR      at(SI), Y5, Y5      \
	VPXOR      Y5, sum, sum

// func foldAVX2(sum *[foldBytes]byte, p []byte, factors *[2]uint64)
TEXT ·foldAVX2(SB), NOSPLIT, $0-40
	MOVQ           sum+0(FP), DI
	MOVQ           p_base+8(FP), SI
	MOVQ           p_len+16(FP), CX
	MOVQ           factors+32(FP), AX
	VBROADCASTI128 (AX), Y4
	VMOVDQU        (DI), Y0
	VMOVDQU        32(DI), Y1
	VMOVDQU        64(DI), Y2
	VMOVDQU        96(DI), Y3

next:
	FOLD(Y0, 0)
	FOLD(Y1, 32)
	FOLD(Y2, 64)
	FOLD(Y3, 96)
	ADDQ $128, SI
	SUBQ $128, CX
	JG   next

	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VZEROUPPER
	RET
