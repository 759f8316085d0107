package main

import (
	"bytes"
	"context"
	"flag"
	"image"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/bmp"

	. "github.com/akhar-ocr/akhar/internal/testkit"
)

var damages = flag.Int("damages", 6, "how many damaged copies of each kind of file to try")

var digits = regexp.MustCompile(`[0-9]+`)

// damage returns a file cut short, or with some bytes or one written number changed, more often near its start.
func damage(rng *rand.Rand, file []byte) []byte {
	file = bytes.Clone(file)
	place := func() int { return rng.IntN(min(len(file), 16<<rng.IntN(14))) }
	switch numbers := digits.FindAllIndex(file, 300); rng.IntN(5) {
	case 0:
		return file[:place()]
	case 1:
		if numbers != nil {
			at, extremes := numbers[rng.IntN(len(numbers))], []string{"0", "-1", "99", "2000000000", "1e30", "null"}
			return slices.Concat(file[:at[0]], []byte(extremes[rng.IntN(len(extremes))]), file[at[1]:])
		}
	case 2:
		copy(file[place():], "\x7f\xff\xff\xff"[rng.IntN(3):])
		return file
	}
	for range 1 + rng.IntN(8) {
		file[place()] = byte(rng.Uint32())
	}
	return file
}

// A command either works, or names the file or its folder. It never panics, hangs or takes much memory.
func TestDamagedFiles(t *testing.T) {
	page := image.NewGray(image.Rect(0, 0, 90, 40))
	for i := range page.Pix {
		page.Pix[i] = byte(i % 90 / 6 * 97)
	}
	others := map[string][]byte{
		"a.png": asPNG(page), "a.jpg": asJPEG(page), "a.tif": asTIFF(page, 2), "a.bmp": encoded(func(b *bytes.Buffer) error { return bmp.Encode(b, page) }),
		"face.ttf":  Must(os.ReadFile("../../fonts/bundled/NotoSansCham-Regular.ttf")),
		"lines.txt": []byte("a.png\tꨆꨩ ꨭ 12\r\na.jpg\tꨀꨇꩉ\r\n"),
	}
	const read, train = "read --finder valley --model run-2 ", "train dataset-1 --preset tiny.yaml --steps 3 --out "
	for name, command := range map[string]string{
		"a.png": read + "a.png", "a.jpg": read + "a.jpg", "a.tif": read + "a.tif", "a.bmp": read + "--line a.bmp",
		"face.ttf":                           "synth manifest.yaml --font face.ttf --out new",
		"manifest.yaml":                      "synth manifest.yaml --lines 10 --out new",
		"tiny.yaml":                          train + "new",
		"lines.txt":                          "eval lines.txt --model run-2",
		"dataset-1/plan.json":                "eval dataset-1 --model run-2",
		"dataset-1/index.json":               "verify dataset-1",
		"dataset-1/receipts/val/000000.json": "synth manifest.yaml --out dataset-1",
		"dataset-1/val/000000.tar":           "eval dataset-1 --model run-2",
		"run-2/model.safetensors":            read + "--line a.png",
		"run-2/checkpoint.safetensors":       train + "run-2",
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(*damages) {
				t.Chdir(t.TempDir())
				Check(os.CopyFS(".", released))
				for other, content := range others {
					Write(".", other, content)
				}
				Write(".", name, damage(rand.New(rand.NewPCG(seed, 1)), Must(os.ReadFile(name))))
				var before, after runtime.MemStats
				var output strings.Builder
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				runtime.ReadMemStats(&before)
				code := execute(ctx, strings.Fields(command), strings.NewReader(""), &output, &output)
				runtime.ReadMemStats(&after)
				named, _, _ := strings.Cut(strings.TrimSuffix(name, ".ttf"), "/")
				if taken := after.TotalAlloc - before.TotalAlloc; ctx.Err() != nil || taken > 1<<30 || code != 0 && !strings.Contains(output.String(), named) {
					t.Errorf("seed %d: exit code %d after taking %d MB:\n%s", seed, code, taken>>20, &output)
				}
				cancel()
			}
		})
	}
}
