package simd

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// accelerated is true where the assembly runs. GODEBUG=cpu.avx2=off turns it off.
var accelerated = runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2
