package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const terms = 6

// combine emits the kernel that loads a vector of each input, and then makes that vector of every output.
func combine(s isa) {
	TEXT("combine"+s.name, NOSPLIT, "func(c *combination)")
	Pragma("noescape")
	c := Dereference(Param("c"))
	address := func(field string) Mem {
		resolved, _ := c.Field(field).Resolve()
		return resolved.Addr
	}
	var inputs []reg.Register
	for j := range terms {
		inputs = append(inputs, Load(c.Field("in").Index(j), GP64()))
	}
	firstOutput, _ := c.Field("out").Index(0).Resolve()
	floor, at := s.broadcast(address("floor")), GP64()
	XORQ(at, at)

	Label("vector")
	var values []vector
	for _, input := range inputs {
		values = append(values, s.load(Mem{Base: input, Index: at, Scale: 4}))
	}
	factors, i := Load(c.Field("factors"), GP64()), GP64()
	XORQ(i, i)
	Label("output")
	output := GP64()
	MOVQ(firstOutput.Addr.Idx(i, 8), output)
	sum, y := s.vector(), Mem{Base: output, Index: at, Scale: 4}
	VMULPS(s.broadcast(Mem{Base: factors}), values[0], sum)
	for j := 1; j < terms; j++ {
		VFMADD231PS(s.broadcast(Mem{Base: factors, Disp: 4 * j}), values[j], sum)
	}
	CMPB(address("add"), U8(0))
	JEQ(LabelRef("store"))
	VADDPS(y, sum, sum)
	Label("store")
	VMAXPS(sum, floor, sum) // in this order, NaN stays NaN
	VMOVUPS(sum, y)
	ADDQ(U8(4*terms), factors)
	INCQ(i)
	CMPQ(i, address("outputs"))
	JLT(LabelRef("output"))
	ADDQ(U8(s.lanes), at)
	CMPQ(at, address("n"))
	JLT(LabelRef("vector"))
	VZEROUPPER()
	RET()
}
