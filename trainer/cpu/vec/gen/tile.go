package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileRows = 6

// tile emits the product of gathered rows with one panel, six rows at a time, in registers.
func tile(s isa, vectors int) {
	TEXT(fmt.Sprintf("tile%dx%s", vectors*s.lanes, s.name), NOSPLIT, "func(t *tile)")
	Pragma("noescape")
	t := Dereference(Param("t"))
	field := func(name string) reg.Register { return Load(t.Field(name), GP64()) }
	first := GP64()
	XORQ(first, first)

	// rowsOf returns the addresses of the tile's rows. Past the last row it repeats that row,
	// which is harmless because the tile loads all of its output before it stores any.
	rowsOf := func(matrix, table string) (rows [tileRows]reg.GPVirtual) {
		base, offsets, last := field(matrix), field(table), field("lastRow")
		for i := range rows {
			rows[i] = GP64()
			LEAQ(Mem{Base: first, Disp: i}, rows[i])
			CMPQ(rows[i], last)
			CMOVQGT(last, rows[i])
			MOVLQSX(Mem{Base: offsets, Index: rows[i], Scale: 4}, rows[i])
			LEAQ(Mem{Base: base, Index: rows[i], Scale: 4}, rows[i])
		}
		return rows
	}
	var sums [tileRows][]vector
	each := func(do func(sum vector, i, offset int)) {
		for i := range sums {
			for j, sum := range sums[i] {
				do(sum, i, 4*s.lanes*j)
			}
		}
	}

	Label("tile")
	bias := field("bias")
	for i := range sums {
		for j := range vectors {
			sums[i] = append(sums[i], s.load(Mem{Base: bias, Disp: 4 * s.lanes * j}))
		}
	}
	rows := rowsOf("a", "rows")
	panel, columns, k := field("panel"), field("columns"), field("depth")
	LEAQ(Mem{Base: columns, Index: k, Scale: 4}, columns)
	NEGQ(k)
	Label("step")
	column := GP64()
	MOVLQSX(Mem{Base: columns, Index: k, Scale: 4}, column)
	var b []vector
	for j := range vectors {
		b = append(b, s.load(Mem{Base: panel, Disp: 4 * s.lanes * j}))
	}
	for i, row := range rows {
		a := s.broadcast(Mem{Base: row, Index: column, Scale: 4})
		for j := range vectors {
			VFMADD231PS(b[j], a, sums[i][j])
		}
	}
	ADDQ(U32(4*s.lanes*vectors), panel)
	INCQ(k)
	JNZ(LabelRef("step"))

	out := rowsOf("c", "outRows")
	CMPB(Load(t.Field("add"), GP8()), U8(0))
	JEQ(LabelRef("added"))
	each(func(sum vector, i, offset int) { VADDPS(Mem{Base: out[i], Disp: offset}, sum, sum) })
	Label("added")
	CMPB(Load(t.Field("relu"), GP8()), U8(0))
	JEQ(LabelRef("store"))
	zero := s.zero()
	each(func(sum vector, _, _ int) { VMAXPS(sum, zero, sum) }) // in this order, NaN stays NaN
	Label("store")
	each(func(sum vector, i, offset int) { VMOVUPS(sum, Mem{Base: out[i], Disp: offset}) })
	ADDQ(U8(tileRows), first)
	CMPQ(first, field("lastRow"))
	JLE(LabelRef("tile"))
	VZEROUPPER()
	RET()
}
