package synth

import (
	"crypto/sha256"
	"fmt"

	"github.com/akhar-ocr/akhar/fonts"
	"github.com/akhar-ocr/akhar/internal/script"
	"github.com/akhar-ocr/akhar/manifest"
	"github.com/akhar-ocr/akhar/synth/grammar"
)

// Files holds the content of a plan's inputs, by SHA-256.
type Files map[string][]byte

// Read returns one input. It is the function that New needs.
func (f Files) Read(sha string) ([]byte, error) { return f[sha], nil }

// NewPlan reads the manifest's fonts and returns its plan, with the files that the plan names.
// It draws a line of every package, so that a manifest that cannot be built fails at once.
func NewPlan(m *manifest.Manifest) (*manifest.Plan, Files, error) {
	plan, files := &manifest.Plan{Generator: Version, Manifest: *m}, Files{}
	var err error
	if plan.Inputs.Fonts, err = files.addFonts(m.Fonts, m.Dir); err != nil {
		return nil, nil, err
	}
	if plan.Inputs.FallbackFonts, err = files.addFonts(m.FallbackFonts, m.Dir); err != nil {
		return nil, nil, err
	}
	for _, p := range m.Packages {
		plan.Alphabet = script.Characters(plan.Alphabet, grammar.Alphabet(p.Text.Kind))
	}
	source, err := New(plan, files.Read)
	if err != nil {
		return nil, nil, err
	}
	g := source.Generator()
	for p := range m.Packages {
		if _, err := g.make(manifest.Train, 0, p, map[string]int{}); err != nil {
			return nil, nil, err
		}
	}
	return plan, files, nil
}

func (f Files) addFonts(names []string, dir string) ([]manifest.Input, error) {
	var inputs []manifest.Input
	for _, name := range names {
		file, err := fonts.Read(name, dir)
		if err != nil {
			return nil, err
		}
		sha := fmt.Sprintf("%x", sha256.Sum256(file.Data))
		f[sha] = file.Data
		inputs = append(inputs, manifest.Input{Name: file.Name, SHA256: sha})
	}
	return inputs, nil
}
