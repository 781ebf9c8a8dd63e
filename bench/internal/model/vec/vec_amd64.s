//go:build !purego

#include "textflag.h"

// func sumAVX2(dst, rows []float32, terms []Term)
//
// Each pass over the terms keeps 64 totals in Y0 to Y7.
TEXT ·sumAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX
	MOVQ rows_base+24(FP), SI

pass:
	MOVQ   terms_base+48(FP), BX
	MOVQ   terms_len+56(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y6, Y6, Y6
	VXORPS Y7, Y7, Y7

term:
	MOVL         (BX), AX
	LEAQ         (SI)(AX*4), AX
	VBROADCASTSS 4(BX), Y8
	VFMADD231PS  0(AX), Y8, Y0
	VFMADD231PS  32(AX), Y8, Y1
	VFMADD231PS  64(AX), Y8, Y2
	VFMADD231PS  96(AX), Y8, Y3
	VFMADD231PS  128(AX), Y8, Y4
	VFMADD231PS  160(AX), Y8, Y5
	VFMADD231PS  192(AX), Y8, Y6
	VFMADD231PS  224(AX), Y8, Y7
	ADDQ         $8, BX
	DECQ         CX
	JNZ          term

	VMOVUPS Y0, 0(DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	VMOVUPS Y4, 128(DI)
	VMOVUPS Y5, 160(DI)
	VMOVUPS Y6, 192(DI)
	VMOVUPS Y7, 224(DI)
	ADDQ    $256, DI
	ADDQ    $256, SI
	SUBQ    $64, DX
	JG      pass
	VZEROUPPER
	RET

#define ADD8(offset) \
	VMOVUPS     offset(DI), Y0;     \
	VFMADD231PS offset(SI), Y8, Y0; \
	VMOVUPS     Y0, offset(DI)

// func addAVX2(dst, x []float32, factor float32)
TEXT ·addAVX2(SB), NOSPLIT, $0-52
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), DX
	MOVQ         x_base+24(FP), SI
	VBROADCASTSS factor+48(FP), Y8

next:
	ADD8(0)
	ADD8(32)
	ADD8(64)
	ADD8(96)
	ADDQ $128, DI
	ADDQ $128, SI
	SUBQ $32, DX
	JG   next
	VZEROUPPER
	RET

#define DOT8(offset, total) \
	VMOVUPS     offset(DI), Y8; \
	VFMADD231PS offset(SI), Y8, total

// func dotAVX2(a, b []float32) float32
TEXT ·dotAVX2(SB), NOSPLIT, $0-52
	MOVQ   a_base+0(FP), DI
	MOVQ   a_len+8(FP), DX
	MOVQ   b_base+24(FP), SI
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3

next:
	DOT8(0, Y0)
	DOT8(32, Y1)
	DOT8(64, Y2)
	DOT8(96, Y3)
	ADDQ $128, DI
	ADDQ $128, SI
	SUBQ $32, DX
	JG   next

	VADDPS       Y1, Y0, Y0
	VADDPS       Y3, Y2, Y2
	VADDPS       Y2, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VHADDPS      X0, X0, X0
	VHADDPS      X0, X0, X0
	VZEROUPPER
	MOVSS        X0, ret+48(FP)
	RET

// func halfTileAVX2(dst []float32, stride int, rows, panel []float32)
TEXT ·halfTileAVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ stride+24(FP), DX
	MOVQ rows_base+32(FP), SI
	MOVQ panel_base+56(FP), BX
	MOVQ panel_len+64(FP), CX
	SHRQ $4, CX                // the inner dimension
	LEAQ (CX*4), R8            // the bytes in a row
	LEAQ (R8)(R8*2), R9
	VZEROALL

step:
	VMOVUPS      (BX), Y8
	VMOVUPS      32(BX), Y9
	VBROADCASTSS (SI), Y10
	VBROADCASTSS (SI)(R8*1), Y11
	VBROADCASTSS (SI)(R8*2), Y12
	VBROADCASTSS (SI)(R9*1), Y13
	VFMADD231PS  Y8, Y10, Y0
	VFMADD231PS  Y9, Y10, Y1
	VFMADD231PS  Y8, Y11, Y2
	VFMADD231PS  Y9, Y11, Y3
	VFMADD231PS  Y8, Y12, Y4
	VFMADD231PS  Y9, Y12, Y5
	VFMADD231PS  Y8, Y13, Y6
	VFMADD231PS  Y9, Y13, Y7
	ADDQ         $64, BX
	ADDQ         $4, SI
	DECQ         CX
	JNZ          step

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Y2, (DI)
	VMOVUPS Y3, 32(DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Y4, (DI)
	VMOVUPS Y5, 32(DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Y6, (DI)
	VMOVUPS Y7, 32(DI)
	VZEROUPPER
	RET

// func tileAVX512(dst []float32, stride int, rows, panel []float32)
TEXT ·tileAVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ stride+24(FP), DX
	MOVQ rows_base+32(FP), SI
	MOVQ panel_base+56(FP), BX
	MOVQ panel_len+64(FP), CX
	SHRQ $4, CX                // the inner dimension
	LEAQ (CX*4), R8            // the bytes in a row
	LEAQ (R8)(R8*2), R9
	LEAQ (SI)(R8*4), R10       // the fifth row
	VZEROALL

step:
	VMOVUPS          (BX), Z8
	VFMADD231PS.BCST (SI), Z8, Z0
	VFMADD231PS.BCST (SI)(R8*1), Z8, Z1
	VFMADD231PS.BCST (SI)(R8*2), Z8, Z2
	VFMADD231PS.BCST (SI)(R9*1), Z8, Z3
	VFMADD231PS.BCST (R10), Z8, Z4
	VFMADD231PS.BCST (R10)(R8*1), Z8, Z5
	VFMADD231PS.BCST (R10)(R8*2), Z8, Z6
	VFMADD231PS.BCST (R10)(R9*1), Z8, Z7
	ADDQ             $64, BX
	ADDQ             $4, SI
	ADDQ             $4, R10
	DECQ             CX
	JNZ              step

	VMOVUPS Z0, (DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Z1, (DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Z2, (DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Z3, (DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Z4, (DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Z5, (DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Z6, (DI)
	LEAQ    (DI)(DX*4), DI
	VMOVUPS Z7, (DI)
	VZEROUPPER
	RET
