package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/klauspost/compress/flate"

	"github.com/akhar-ocr/akhar/internal/simd"
)

// Encoder writes grey PNG files several times faster than image/png, because it tries no row filters.
// The zero value is ready; it keeps its buffers, so use one per goroutine.
type Encoder struct {
	file          bytes.Buffer
	rows          []byte
	smooth, noisy *flate.Writer
}

// Encode returns g as a PNG file, which is valid until the next call. Noise leaves no repeats
// to find, so for a noisy image it looks for none.
func (e *Encoder) Encode(g *Gray, noisy bool) []byte {
	if e.smooth == nil {
		// NewWriter fails only on an unknown level.
		e.smooth, _ = flate.NewWriter(nil, flate.BestSpeed)
		e.noisy, _ = flate.NewWriter(nil, flate.HuffmanOnly)
	}
	e.rows = e.rows[:0]
	for y := range g.H {
		e.rows = append(append(e.rows, 0), g.Row(y)...) // 0: no filter
	}
	deflate := e.smooth
	if noisy {
		deflate = e.noisy
	}

	e.file.Reset()
	e.file.WriteString("\x89PNG\r\n\x1a\n")
	e.chunk("IHDR", func() {
		e.uint32(uint32(g.W))
		e.uint32(uint32(g.H))
		e.file.WriteString("\x08\x00\x00\x00\x00") // 8-bit grey, not interlaced
	})
	e.chunk("IDAT", func() {
		e.file.WriteString("\x78\x01") // zlib header
		deflate.Reset(&e.file)
		_, _ = deflate.Write(e.rows) // a bytes.Buffer never fails
		_ = deflate.Close()
		e.uint32(simd.Adler32(e.rows))
	})
	e.chunk("IEND", func() {})
	return e.file.Bytes()
}

func (e *Encoder) uint32(v uint32) {
	e.file.Write(binary.BigEndian.AppendUint32(e.file.AvailableBuffer(), v))
}

func (e *Encoder) chunk(name string, body func()) {
	start := e.file.Len()
	e.uint32(0)
	e.file.WriteString(name)
	body()
	chunk := e.file.Bytes()[start:]
	binary.BigEndian.PutUint32(chunk, uint32(len(chunk)-8))
	e.uint32(crc32.ChecksumIEEE(chunk[4:]))
}
