package vec

import "golang.org/x/sys/cpu"

func accelerated() (sets []*isa) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, &isa{
			"AVX-512", 16, []func(*tile){tile16xAVX512, tile32xAVX512, tile48xAVX512, tile64xAVX512}, 144,
			mixAVX512, affineAVX512, mulAddAVX512, keepPositiveAVX512, sumAVX512, maxAVX512, dotAVX512, expAVX512, logSumExpAVX512, combineAVX512,
		})
	}
	return append(sets, &isa{
		"AVX2", 8, []func(*tile){tile16xAVX2}, 288,
		mixAVX2, affineAVX2, mulAddAVX2, keepPositiveAVX2, sumAVX2, maxAVX2, dotAVX2, expAVX2, logSumExpAVX2, combineAVX2,
	})
}
