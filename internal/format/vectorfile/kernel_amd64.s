//go:build !purego

#include "textflag.h"

// PAIR loads one group of signs from the next two rows (AX, low lanes) and from the
// two that are 16 rows on (BX, high lanes), and interleaves them. Bytes 0-7 stay in
// out; bytes 8-15 wait on the stack.
#define PAIR(out, spill) \
	VMOVDQU     (AX), X8; \
	VINSERTI128 $1, (BX), Y8, Y8; \
	VMOVDQU     (AX)(DX*1), X9; \
	VINSERTI128 $1, (BX)(DX*1), Y9, Y9; \
	LEAQ        (AX)(DX*2), AX; \
	LEAQ        (BX)(DX*2), BX; \
	VPUNPCKLBW  Y9, Y8, out; \
	VPUNPCKHBW  Y9, Y8, Y8; \
	VMOVDQU     Y8, spill(R12)

// LOOKUP takes one byte of 32 rows, and adds the entries of its nibbles to Y10 and Y11.
#define LOOKUP(column, tmp, table) \
	VBROADCASTI128 table(R10), Y9; \
	VPAND          Y15, column, tmp; \
	VPSHUFB        tmp, Y9, tmp; \
	VPADDB         tmp, Y10, Y10; \
	VBROADCASTI128 (table+16)(R10), Y9; \
	VPSRLW         $4, column, tmp; \
	VPAND          Y15, tmp, tmp; \
	VPSHUFB        tmp, Y9, tmp; \
	VPADDB         tmp, Y11, Y11

// TWO ends the transposition of two bytes, given rows 0-7 in a and rows 8-15 in b.
#define TWO(a, b, table) \
	VPUNPCKLQDQ b, a, Y7; \
	VPUNPCKHQDQ b, a, a; \
	LOOKUP(Y7, b, table); \
	LOOKUP(a, b, table+32)

// EIGHT transposes eight bytes of the row pairs in Y0-Y7, and adds their entries to
// the estimates: rows 0-7 and 16-23 in Y12, rows 8-15 and 24-31 in Y13.
#define EIGHT \
	VPUNPCKLWD Y1, Y0, Y8; \
	VPUNPCKHWD Y1, Y0, Y0; \
	VPUNPCKLWD Y3, Y2, Y1; \
	VPUNPCKHWD Y3, Y2, Y2; \
	VPUNPCKLWD Y5, Y4, Y3; \
	VPUNPCKHWD Y5, Y4, Y4; \
	VPUNPCKLWD Y7, Y6, Y5; \
	VPUNPCKHWD Y7, Y6, Y6; \
	VPUNPCKLDQ Y1, Y8, Y7; \
	VPUNPCKHDQ Y1, Y8, Y8; \
	VPUNPCKLDQ Y2, Y0, Y1; \
	VPUNPCKHDQ Y2, Y0, Y0; \
	VPUNPCKLDQ Y5, Y3, Y2; \
	VPUNPCKHDQ Y5, Y3, Y3; \
	VPUNPCKLDQ Y6, Y4, Y5; \
	VPUNPCKHDQ Y6, Y4, Y4; \
	VMOVDQA    Y7, Y6; \
	VPXOR      Y10, Y10, Y10; \
	VPXOR      Y11, Y11, Y11; \
	TWO(Y6, Y2, 0); \
	TWO(Y8, Y3, 64); \
	TWO(Y1, Y5, 128); \
	TWO(Y0, Y4, 192); \
	VPUNPCKLBW Y11, Y10, Y0; \
	VPUNPCKHBW Y11, Y10, Y1; \
	VPMADDUBSW Y14, Y0, Y0; \
	VPMADDUBSW Y14, Y1, Y1; \
	VPADDW     Y0, Y12, Y12; \
	VPADDW     Y1, Y13, Y13; \
	ADDQ       $256, R10

#define SPLAT(bytes, x, y) \
	MOVL         $bytes, AX; \
	VMOVD        AX, x; \
	VPBROADCASTD x, y

// Signs are stored row by row, so that scoring one row reads one cache line of them.
// The scan transposes 32 rows at a time in registers, which lets VPSHUFB look up the
// same nibble of all of them.
//
// func scanAVX2(tables *[32]byte, signs *byte, size, rows, floor int, estimates *uint16, passed *uint64)
TEXT ·scanAVX2(SB), NOSPLIT, $320-56
	MOVQ signs+8(FP), SI
	MOVQ size+16(FP), DX
	MOVQ rows+24(FP), CX
	MOVQ estimates+40(FP), DI
	MOVQ passed+48(FP), R8
	LEAQ 31(SP), R12
	ANDQ $-32, R12
	MOVQ DX, R13
	SHLQ $4, R13 // bytes in 16 rows

	MOVQ         floor+32(FP), AX
	DECQ         AX
	VMOVD        AX, X0
	VPBROADCASTW X0, Y0
	VMOVDQU      Y0, 256(R12)
	SPLAT(0x0f0f0f0f, X15, Y15)
	SPLAT(0x01010101, X14, Y14)

block:
	MOVQ  tables+0(FP), R10
	LEAQ  4096(SI), R11
	XORQ  R9, R9
	VPXOR Y12, Y12, Y12
	VPXOR Y13, Y13, Y13

group:
	// The strided loads defeat the hardware's prefetcher.
	PREFETCHT0 (R11)
	PREFETCHT0 64(R11)
	PREFETCHT0 128(R11)
	PREFETCHT0 192(R11)
	PREFETCHT0 256(R11)
	PREFETCHT0 320(R11)
	PREFETCHT0 384(R11)
	PREFETCHT0 448(R11)
	ADDQ       $512, R11

	LEAQ (SI)(R9*1), AX
	LEAQ (AX)(R13*1), BX
	PAIR(Y0, 0)
	PAIR(Y1, 32)
	PAIR(Y2, 64)
	PAIR(Y3, 96)
	PAIR(Y4, 128)
	PAIR(Y5, 160)
	PAIR(Y6, 192)
	PAIR(Y7, 224)
	EIGHT
	VMOVDQU (R12), Y0
	VMOVDQU 32(R12), Y1
	VMOVDQU 64(R12), Y2
	VMOVDQU 96(R12), Y3
	VMOVDQU 128(R12), Y4
	VMOVDQU 160(R12), Y5
	VMOVDQU 192(R12), Y6
	VMOVDQU 224(R12), Y7
	EIGHT
	ADDQ $16, R9
	CMPQ R9, DX
	JB   group

	VPERM2I128 $0x20, Y13, Y12, Y0
	VPERM2I128 $0x31, Y13, Y12, Y1
	VMOVDQU    Y0, (DI)
	VMOVDQU    Y1, 32(DI)
	VPCMPGTW   256(R12), Y12, Y12
	VPCMPGTW   256(R12), Y13, Y13
	VPACKSSWB  Y13, Y12, Y12
	VPMOVMSKB  Y12, AX
	MOVL       AX, (R8)

	ADDQ $64, DI
	ADDQ $4, R8
	LEAQ (SI)(R13*2), SI
	SUBQ $32, CX
	JA   block
	VZEROUPPER
	RET

// LEVELS joins 32 middle nibbles, already at bits 1-4 of Y2, with bit 0 of the bytes
// of Y0 (top) and Y1 (bottom), and leaves sums of two products in out.
#define LEVELS(values, out) \
	VPAND      Y13, Y2, Y2; \
	VPSLLW     $5, Y0, Y3; \
	VPAND      Y14, Y3, Y3; \
	VPAND      Y12, Y1, Y4; \
	VPOR       Y3, Y2, Y2; \
	VPOR       Y4, Y2, Y2; \
	VPMADDUBSW values(DI), Y2, out

#define NEXT_BITS \
	VPSRLW $2, Y0, Y0; \
	VPSRLW $2, Y1, Y1

// SIXTY_FOUR adds 64 products to Y8. Four of them fit an int16: 4 * 63 * 127 < 32768.
#define SIXTY_FOUR(nibbles, values) \
	VMOVDQU  nibbles(DX), Y5; \
	VPADDW   Y5, Y5, Y2; \
	LEVELS(values, Y6); \
	NEXT_BITS; \
	VPSRLW   $3, Y5, Y2; \
	LEVELS((values+32), Y7); \
	VPADDW   Y7, Y6, Y6; \
	VPMADDWD Y11, Y6, Y6; \
	VPADDD   Y6, Y8, Y8

DATA laneShifts<>+0(SB)/8, $0
DATA laneShifts<>+8(SB)/8, $0
DATA laneShifts<>+16(SB)/8, $1
DATA laneShifts<>+24(SB)/8, $1
GLOBL laneShifts<>(SB), RODATA|NOPTR, $32

DATA masks<>+0(SB)/4, $0x00010001
DATA masks<>+4(SB)/4, $0x01010101
DATA masks<>+8(SB)/4, $0x1e1e1e1e
DATA masks<>+12(SB)/4, $0x20202020
GLOBL masks<>(SB), RODATA|NOPTR, $16

// func dotAVX2(values *int8, signs, detail *byte, groups int) int
TEXT ·dotAVX2(SB), NOSPLIT, $0-40
	MOVQ         values+0(FP), DI
	MOVQ         signs+8(FP), SI
	MOVQ         detail+16(FP), DX
	MOVQ         groups+24(FP), CX
	VMOVDQU      laneShifts<>(SB), Y10
	VPBROADCASTD masks<>+0(SB), Y11
	VPBROADCASTD masks<>+4(SB), Y12
	VPBROADCASTD masks<>+8(SB), Y13
	VPBROADCASTD masks<>+12(SB), Y14
	VPXOR        Y8, Y8, Y8

group:
	VBROADCASTI128 (SI), Y0
	VBROADCASTI128 64(DX), Y1
	VPSRLVQ        Y10, Y0, Y0
	VPSRLVQ        Y10, Y1, Y1
	SIXTY_FOUR(0, 0)
	NEXT_BITS
	SIXTY_FOUR(32, 64)
	ADDQ $16, SI
	ADDQ $80, DX
	ADDQ $128, DI
	DECQ CX
	JNZ  group

	VEXTRACTI128 $1, Y8, X0
	VPADDD       X0, X8, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, AX
	MOVLQSX      AX, AX
	MOVQ         AX, ret+32(FP)
	VZEROUPPER
	RET

// func Prefetch(b []byte)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ b_base+0(FP), AX
	MOVQ b_len+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JB         line
	RET
