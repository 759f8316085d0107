package manifest

import (
	"fmt"
	"slices"
)

// Plan is everything that decides a dataset's bytes.
type Plan struct {
	Format    int      `json:"format"`    // of the dataset that holds it
	Generator int      `json:"generator"` // the version of the code that draws
	Manifest  Manifest `json:"manifest"`
	Alphabet  string   `json:"alphabet"` // every character that a label can hold
	Inputs    Inputs   `json:"inputs"`
}

// Inputs are the files that lines are made from.
type Inputs struct {
	Fonts         []Input `json:"fonts"`
	FallbackFonts []Input `json:"fallback_fonts,omitempty"`
}

// Input is a file, named by its content.
type Input struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Shard is a stretch of a split's lines that is stored as one file.
type Shard struct {
	Split        string
	Number       int // within the split
	First, Lines int
}

// Name returns the shard's path in a dataset, without an extension.
func (s Shard) Name() string { return fmt.Sprintf("%s/%06d", s.Split, s.Number) }

func (m *Manifest) shardsIn(split *Split) int { return (split.Lines + m.ShardLines - 1) / m.ShardLines }

// ShardCount returns the number of shards in all splits.
func (m *Manifest) ShardCount() int {
	total := 0
	for i := range m.Splits {
		total += m.shardsIn(&m.Splits[i])
	}
	return total
}

// ShardAt returns one of the ShardCount shards. Those for evaluation come first,
// because a trainer that starts early needs them early.
func (m *Manifest) ShardAt(i int) Shard {
	for _, training := range [2]bool{false, true} {
		for s := range m.Splits {
			split := &m.Splits[s]
			if (split.Name == Train) != training {
				continue
			}
			if first := i * m.ShardLines; first < split.Lines {
				return Shard{Split: split.Name, Number: i, First: first, Lines: min(m.ShardLines, split.Lines-first)}
			}
			i -= m.shardsIn(split)
		}
	}
	panic("manifest: no such shard")
}

// All returns every input.
func (i *Inputs) All() []Input { return slices.Concat(i.Fonts, i.FallbackFonts) }
