// Package model is the recogniser, written once over package ops: a convolutional stem, mixing blocks,
// a CTC head, and a causal decoder with gated cross-attention.
package model

import (
	"fmt"
	"math/rand/v2"

	"github.com/akhar-ocr/akhar/internal/script"
)

// maxParameters keeps a mistyped configuration from taking all memory.
const maxParameters = 400_000_000

// Param is a named part of a model's weights.
type Param struct {
	Name  string
	Shape []int
	Off   int

	start, spread float64 // the mean and standard deviation of its first values
	muon          bool
}

// Size returns the number of values.
func (p *Param) Size() int {
	size := 1
	for _, n := range p.Shape {
		size *= n
	}
	return size
}

// Model is a recogniser in the host's memory.
type Model struct {
	Config     Config
	Characters string
	Alphabet   *script.Alphabet
	Params     []Param
	Weights    []float32 // all parameters, with gaps for alignment

	words int // the length that Weights has
}

// layOut returns a model with no weights yet.
func layOut(config Config, characters string) (*Model, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	alphabet, err := script.NewAlphabet(characters, config.Order)
	if err != nil {
		return nil, err
	}
	m := &Model{Config: config, Characters: characters, Alphabet: alphabet}
	g := &graph{training: true}
	m.build(g, shape{1, 1, 1}, objective{})
	if m.Params, m.words = g.params, g.paramWords; m.words > maxParameters {
		return nil, fmt.Errorf("the model has %d parameters, over the limit of %d", m.words, maxParameters)
	}
	return m, nil
}

// New returns an untrained model that can write the given characters.
func New(config Config, characters string, seed uint64) (*Model, error) {
	m, err := layOut(config, characters)
	if err != nil {
		return nil, err
	}
	m.Weights = make([]float32, m.words)
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, p := range m.Params {
		for i := range p.Size() {
			m.Weights[p.Off+i] = float32(p.start + p.spread*rng.NormFloat64())
		}
	}
	return m, nil
}

// Size returns the number of parameters.
func (m *Model) Size() int {
	size := 0
	for _, p := range m.Params {
		size += p.Size()
	}
	return size
}
