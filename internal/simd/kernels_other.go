//go:build !amd64

package simd

// These are never called: accelerated is false.
var (
	filterAVX2    func(dst, src []byte, taps []Tap)
	blendAVX2     func(dst, a, b, weight []byte)
	addScaledAVX2 func(pix []byte, noise []int8, gain int)
	stampAVX2     func(dst []byte, stride int, src []byte, width int)
	excessAVX2    func(dst, a, b []byte, floor, gain int)
	sumAVX2       func(pix []byte) int
	transposeAVX2 func(dst, src []byte, width, height int)
	quantiseAVX2  func(rows []byte, width int, q *Quantiser)
	adlerAVX2     func(data []byte) (sum, weighted int)
	runsAVX2      func(out, data []byte, codes *code, i, at int, pending, count uint64) (int, int, uint64, uint64)
)
