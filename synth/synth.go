// Package synth makes labelled line images. A sample is a pure function of the plan, its split and
// its index: no cache, goroutine or processor changes a byte of it.
package synth

import (
	"fmt"
	"math/rand/v2"

	"github.com/akhar-ocr/akhar/augment"
	"github.com/akhar-ocr/akhar/fonts"
	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/internal/script"
	"github.com/akhar-ocr/akhar/manifest"
	"github.com/akhar-ocr/akhar/synth/grammar"
)

// Version goes up whenever the same plan gives other shards. A golden-hash test sees to that.
const Version = 1

// MaxAttempts is the number of candidates that are tried for a line before the build fails.
const MaxAttempts = 1000

// Sample is a labelled line.
type Sample struct {
	Label    string
	Image    picture.Gray
	Package  string
	Font     string
	Applied  augment.Steps
	Deferred augment.Steps // left for the loader to apply
}

// Source is a plan with its inputs loaded. It is safe for concurrent use.
type Source struct {
	manifest         *manifest.Manifest
	fonts, fallbacks []*fonts.Font
	effects          []augment.Steps  // by package
	counts           map[string][]int // by split, then package
}

// New loads a plan's inputs through read, which is given each one's SHA-256.
func New(plan *manifest.Plan, read func(sha string) ([]byte, error)) (*Source, error) {
	if plan.Generator != Version {
		return nil, fmt.Errorf("the plan is for generator version %d, and this akhar has version %d", plan.Generator, Version)
	}
	m := &plan.Manifest
	s := &Source{manifest: m, counts: map[string][]int{}}
	var err error
	if s.fonts, err = parseFonts(plan.Inputs.Fonts, read); err != nil {
		return nil, err
	}
	if s.fallbacks, err = parseFonts(plan.Inputs.FallbackFonts, read); err != nil {
		return nil, err
	}
	for _, p := range m.Packages {
		steps, err := augment.Compile(p.Effects)
		if err != nil {
			return nil, fmt.Errorf("package %s: %w", p.ID, err)
		}
		s.effects = append(s.effects, steps)
	}
	for i, split := range m.Splits {
		s.counts[split.Name] = m.Counts(&m.Splits[i])
	}
	return s, nil
}

func parseFonts(inputs []manifest.Input, read func(string) ([]byte, error)) ([]*fonts.Font, error) {
	parsed := make([]*fonts.Font, len(inputs))
	for i, input := range inputs {
		data, err := read(input.SHA256)
		if err != nil {
			return nil, err
		}
		if parsed[i], err = fonts.Parse(fonts.File{Name: input.Name, Data: data}); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

// Generator makes a Source's samples. It keeps caches and buffers, so use one per goroutine.
type Generator struct {
	*Source
	chains     []*fonts.Chain // by font
	seed       rand.PCG
	rng        *rand.Rand
	writer     *grammar.Writer
	shaper     shaper
	typesetter typesetter
	workspace  augment.Workspace
	sample     Sample
}

// Generator returns a new generator.
func (s *Source) Generator() *Generator {
	g := &Generator{Source: s, writer: grammar.NewWriter()}
	g.rng = rand.New(&g.seed)
	for _, f := range s.fonts {
		g.chains = append(g.chains, fonts.NewChain(f, s.fallbacks))
	}
	return g
}

// Sample returns the line with the given index in a split, which is valid until the next call.
// It counts the candidates that it rejected on the way, by reason.
func (g *Generator) Sample(split string, index int, rejected map[string]int) (*Sample, error) {
	return g.make(split, index, manifest.PackageAt(g.counts[split], index), rejected)
}

func (g *Generator) make(split string, index, pkg int, rejected map[string]int) (*Sample, error) {
	cause := "every label belonged to another split"
	for attempt := range MaxAttempts {
		g.seed.Seed(manifest.Stream(split, g.manifest.Seed, uint64(index), uint64(attempt)))
		r := g.attempt(split, pkg)
		if r == nil {
			return &g.sample, nil
		}
		if rejected[r.reason]++; r.cause != nil {
			cause = fmt.Sprintf("%s: %v", r.reason, r.cause)
		}
	}
	return nil, fmt.Errorf("package %s: no usable line in %d attempts (%s)", g.manifest.Packages[pkg].ID, MaxAttempts, cause)
}

func (g *Generator) attempt(split string, pkg int) *rejection {
	m, p, s := g.manifest, &g.manifest.Packages[pkg], &g.sample
	s.Label = g.writer.Line(&p.Text, split != manifest.Train, g.rng)
	if m.Owner(s.Label) != split {
		return &rejection{reason: otherSplit}
	}
	if err := script.Validate(s.Label); err != nil {
		return &rejection{invalidText, err}
	}
	text, font := []rune(s.Label), g.rng.IntN(len(g.fonts))
	line, r := g.shaper.shape(text, g.chains[font])
	if r != nil {
		return r
	}
	g.typesetter.draw(&s.Image, line, text, &p.Layout, m, g.rng)

	s.Package, s.Font = p.ID, g.fonts[font].Name
	s.Applied, s.Deferred = g.effects[pkg].Choose(g.rng), nil
	if split == manifest.Train && m.Policy.Blur == manifest.OnTheFly {
		s.Applied, s.Deferred = s.Applied.SplitAtBlur()
	}
	g.workspace.Print(&s.Image, m.Height, s.Applied, g.rng)
	return nil
}
