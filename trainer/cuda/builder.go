//go:build cuda

package cuda

// #include "args.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/akhar-ocr/akhar/trainer/ops"
)

// address is a place in device memory, as the kernels' arguments hold it.
type address = C.ulonglong

func at(m ops.Mem) address { return address(addressOf(m)) }

// step puts one kernel or product on the device's stream.
type step func() error

// layout is the scratch memory that a program needs, in bytes.
type layout struct {
	temporary int // within one pass of one operation
	kept      int // from the forward pass to the backward pass
}

// builder turns operations into steps. With no addresses given, it only measures.
type builder struct {
	device                           *Device
	backward                         bool
	temporaryAt, keptAt, argumentsAt address

	used      layout
	inUse     int // temporary bytes of the operation in hand
	arguments []byte
}

// build returns the steps of the forward passes, and then of the backward passes.
func (b *builder) build(operations []ops.Op) ([]step, error) {
	var forward, backward []step
	for _, op := range operations {
		var there, back []step
		b.inUse = 0
		switch op := op.(type) {
		case *ops.Pixels:
			there = b.pixels(op)
		case *ops.Conv:
			there, back = b.conv(op)
		case *ops.Depthwise:
			there, back = b.depthwise(op)
		case *ops.Mean:
			there, back = b.mean(op)
		case *ops.Modulate:
			there, back = b.modulate(op)
		case *ops.Enlarge:
			there, back = b.enlarge(op)
		case *ops.Bands:
			there = b.bands(op)
		case *ops.Move:
			there = b.move(op)
		case *ops.Norm:
			there, back = b.norm(op)
		case *ops.Positions:
			there, back = b.positions(op)
		case *ops.Attention:
			there, back = b.attention(op)
		case *ops.Gate:
			there, back = b.gate(op)
		case *ops.Embed:
			there, back = b.embed(op)
		case *ops.CTC:
			there = b.loss(&op.Loss, true)
		case *ops.CrossEntropy:
			there = b.loss(&op.Loss, false)
		case *ops.Update:
			there = b.update(op)
		default:
			return nil, fmt.Errorf("the CUDA back end has no operation %T", op)
		}
		if forward = append(forward, there...); b.backward {
			backward = append(back, backward...)
		}
	}
	return append(forward, backward...), nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// alignment is what cuBLAS likes best.
const alignment = 256

// temporary returns memory that the next operation will overwrite.
func (b *builder) temporary(bytes int) address {
	start := b.inUse
	b.inUse += roundUp(bytes, alignment)
	b.used.temporary = max(b.used.temporary, b.inUse)
	return b.temporaryAt + address(start)
}

// kept returns memory that lasts until the operation's backward pass, if there is one.
func (b *builder) kept(bytes int) address {
	if !b.backward {
		return b.temporary(bytes)
	}
	start := b.used.kept
	b.used.kept += roundUp(bytes, alignment)
	return b.keptAt + address(start)
}

// place returns the address that the values will have among the program's arguments.
func place[T any](b *builder, values ...T) address {
	start := roundUp(len(b.arguments), 16)
	b.arguments = append(b.arguments, make([]byte, start-len(b.arguments))...)
	b.arguments = append(b.arguments, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))...)
	return b.argumentsAt + address(start)
}

// launch returns the step that runs a kernel on at least so many threads, in each of so many rows of blocks.
func (b *builder) launch(kernel string, arguments address, threads, rows int) step {
	return func() error {
		function, err := b.device.module.Function(kernel)
		if err == nil {
			err = function.Launch(ceilDiv(threads, C.THREADS), rows, 1, C.THREADS, 1, 1, 0, b.device.stream, []unsafe.Pointer{unsafe.Pointer(&arguments)})
		}
		if err != nil {
			return fmt.Errorf("kernel %s: %w", kernel, outOfMemory(err))
		}
		return nil
	}
}

func (b *builder) multiply(c, x, y matrix, count int) step {
	return func() error { return b.device.blas.multiply(c, x, y, count) }
}

// addRows returns the step that adds rows of parts, which lie stride words apart, to total.
func (b *builder) addRows(total ops.Mem, parts address, rows, stride int) step {
	args := place(b, C.Sum{total: at(total), parts: parts, rows: C.int(rows), columns: C.int(total.Len), stride: C.int(stride)})
	return b.launch("add_rows", args, total.Len*C.WARP, 1)
}
