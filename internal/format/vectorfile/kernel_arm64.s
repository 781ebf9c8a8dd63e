//go:build !purego

#include "textflag.h"

#define ZIP(a, b, low, high) \
	VZIP1 b.B16, a.B16, low.B16; \
	VZIP2 b.B16, a.B16, high.B16

// Four perfect shuffles, to V16-V31 and back twice, transpose the 16 by 16 bytes in V0-V15.
#define SHUFFLE_UP \
	ZIP(V0, V8, V16, V17); \
	ZIP(V1, V9, V18, V19); \
	ZIP(V2, V10, V20, V21); \
	ZIP(V3, V11, V22, V23); \
	ZIP(V4, V12, V24, V25); \
	ZIP(V5, V13, V26, V27); \
	ZIP(V6, V14, V28, V29); \
	ZIP(V7, V15, V30, V31)

#define SHUFFLE_DOWN \
	ZIP(V16, V24, V0, V1); \
	ZIP(V17, V25, V2, V3); \
	ZIP(V18, V26, V4, V5); \
	ZIP(V19, V27, V6, V7); \
	ZIP(V20, V28, V8, V9); \
	ZIP(V21, V29, V10, V11); \
	ZIP(V22, V30, V12, V13); \
	ZIP(V23, V31, V14, V15)

#define LOAD(a, b, c, d) \
	VLD1.P (R9)(R2), [a.B16]; \
	VLD1.P (R9)(R2), [b.B16]; \
	VLD1.P (R9)(R2), [c.B16]; \
	VLD1.P (R9)(R2), [d.B16]

// LOOKUP takes one byte of 16 rows, and leaves in its place the summed entries of its nibbles.
#define LOOKUP(column) \
	VLD1.P 32(R7), [V16.B16, V17.B16]; \
	VAND   V31.B16, column.B16, V18.B16; \
	VUSHR  $4, column.B16, V19.B16; \
	VTBL   V18.B16, [V16.B16], V18.B16; \
	VTBL   V19.B16, [V17.B16], V19.B16; \
	VADD   V18.B16, V19.B16, column.B16

// FOUR adds four bytes' entries to the estimates: rows 0-7 in V28, rows 8-15 in V29.
#define FOUR(a, b, c, d) \
	LOOKUP(a); \
	LOOKUP(b); \
	LOOKUP(c); \
	LOOKUP(d); \
	VADD    b.B16, a.B16, a.B16; \
	VADD    d.B16, c.B16, c.B16; \
	VADD    c.B16, a.B16, a.B16; \
	VUADDW  a.B8, V28.H8, V28.H8; \
	VUADDW2 a.B16, V29.H8, V29.H8

// The method is that of scanAVX2, on 16 rows at a time.
//
// func scanNEON(tables *[32]byte, signs *byte, size, rows, floor int, estimates *uint16, passed *uint64)
TEXT ·scanNEON(SB), NOSPLIT, $0-56
	MOVD tables+0(FP), R0
	MOVD signs+8(FP), R1
	MOVD size+16(FP), R2
	MOVD rows+24(FP), R3
	MOVD floor+32(FP), R4
	MOVD estimates+40(FP), R5
	MOVD passed+48(FP), R6
	MOVD $0x8040201008040201, R10

block:
	MOVD R0, R7
	MOVD $0, R8
	STP  (ZR, ZR), (R5)
	STP  (ZR, ZR), 16(R5)

group:
	ADD R1, R8, R9
	LOAD(V0, V1, V2, V3)
	LOAD(V4, V5, V6, V7)
	LOAD(V8, V9, V10, V11)
	LOAD(V12, V13, V14, V15)
	SHUFFLE_UP
	SHUFFLE_DOWN
	SHUFFLE_UP
	SHUFFLE_DOWN

	// The transposition takes every register, so the estimates wait in memory.
	VLD1  (R5), [V28.H8, V29.H8]
	VMOVI $15, V31.B16
	FOUR(V0, V1, V2, V3)
	FOUR(V4, V5, V6, V7)
	FOUR(V8, V9, V10, V11)
	FOUR(V12, V13, V14, V15)
	VST1  [V28.H8, V29.H8], (R5)
	ADD   $16, R8
	CMP   R2, R8
	BLO   group

	// A row passes if max(estimate, floor) is its estimate. Pairwise sums gather the 16 bits.
	VDUP  R4, V0.H8
	VUMAX V0.H8, V28.H8, V1.H8
	VUMAX V0.H8, V29.H8, V2.H8
	VCMEQ V1.H8, V28.H8, V1.H8
	VCMEQ V2.H8, V29.H8, V2.H8
	VUZP1 V2.B16, V1.B16, V1.B16
	VDUP  R10, V0.D2
	VAND  V0.B16, V1.B16, V1.B16
	VADDP V1.B16, V1.B16, V1.B16
	VADDP V1.B16, V1.B16, V1.B16
	VADDP V1.B16, V1.B16, V1.B16
	VMOV  V1.H[0], R9
	MOVH  R9, (R6)

	ADD  $2, R6
	ADD  $32, R5
	ADD  R2<<4, R1
	SUBS $16, R3
	BHI  block
	RET

// func Prefetch(b []byte)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVD b_base+0(FP), R0
	MOVD b_len+8(FP), R1
	ADD  R0, R1
	AND  $-64, R0

line:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	CMP  R1, R0
	BLO  line
	RET
