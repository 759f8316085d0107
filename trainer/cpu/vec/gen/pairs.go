package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fixed returns a vector register by its number.
func (s isa) fixed(number int) reg.Physical {
	return reg.Vector.Lookup(reg.Index(number), map[int]reg.Spec{8: reg.S256, 16: reg.S512}[s.lanes])
}

// evex emits an AVX-512 instruction of the 0F38 map that Go's assembler lacks. Its operands are fixed registers.
func evex(name string, prefix, opcode uint64, second, first, result reg.Physical) {
	rm, v, r := uint64(second.PhysicalIndex()), uint64(first.PhysicalIndex()), uint64(result.PhysicalIndex())
	extensions := r>>3&1<<7 | rm>>4<<6 | rm>>3&1<<5 | r>>4<<4
	head := 0x62 | (^extensions&0xf0|2)<<8 | (^v&15<<3|4|prefix)<<16 | (0x40|^v>>4&1<<3)<<24
	Commentf("%s %s, %s, %s", name, second.Asm(), first.Asm(), result.Asm())
	Instruction(&ir.Instruction{Opcode: "LONG", Operands: []Op{U32(head)}})
	Instruction(&ir.Instruction{Opcode: "WORD", Operands: []Op{U16(opcode | (0xc0|r&7<<3|rm&7)<<8)}})
}

// dotPairs adds both products of each lane's pairs to its sum.
func dotPairs(a, b, sum reg.Physical) { evex("VDPBF16PS", 2, 0x52, a, b, sum) }

// narrow sets Z0 to the bf16 values of two vectors, end to end.
func narrow(first, second Op) {
	VMOVUPS(first, reg.Z0)
	VMOVUPS(second, reg.Z1)
	evex("VCVTNE2PS2BF16", 3, 0x72, reg.Z0, reg.Z1, reg.Z0)
}

// pairKernels emits the kernels that make pairs. They compute in fixed registers, and keep nothing in others.
func pairKernels(s isa) {
	interleaving := GLOBL("interleaving", RODATA|NOPTR)
	for i := range 32 {
		DATA(2*i, U16(i/2+i%2*16))
	}
	zip := func(first, second Op) {
		narrow(first, second)
		VMOVUPS(interleaving, reg.Z1)
		VPERMW(reg.Z0, reg.Z1, reg.Z0)
	}
	s.loop("zip", nil, func(v pass) {
		zip(v.a, v.b)
		VMOVUPS(reg.Z0, v.y)
	})
	s.loop("narrow", nil, func(v pass) {
		v.a.Scale *= 2
		narrow(v.a, v.a.Offset(4*s.lanes))
		VMOVUPS(reg.Z0, v.y)
	})
	gather(s, "gatherPairs", 2, func(rows []Op) { zip(rows[0], rows[1]) })
}
