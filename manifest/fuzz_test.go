package manifest

import (
	"testing"

	"github.com/akhar-ocr/akhar/configs"
	. "github.com/akhar-ocr/akhar/internal/testkit"
)

func FuzzParse(f *testing.F) {
	for _, name := range configs.Manifest.Names() {
		f.Add(Must(configs.Manifest.Read(name)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Parse(text)
		if err != nil || m.Scale(100) != nil {
			return
		}
		lines := 0
		for i := range m.ShardCount() {
			lines += m.ShardAt(i).Lines
		}
		if lines != m.Lines() {
			t.Errorf("the shards hold %d of %d lines", lines, m.Lines())
		}
	})
}
