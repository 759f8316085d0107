package model

import (
	"slices"

	"github.com/akhar-ocr/akhar/internal/script"
)

// Greedy returns the text that the likeliest token of each frame spells.
func (m *Model) Greedy(logits []float32) string {
	var tokens []int32
	previous := script.Blank
	for frame := range slices.Chunk(logits, m.Alphabet.Size()) {
		best, top := 0, frame[0]
		for token, score := range frame {
			if score > top {
				best, top = token, score
			}
		}
		if best != previous && best != script.Blank {
			tokens = append(tokens, int32(best))
		}
		previous = best
	}
	return m.Alphabet.Decode(tokens)
}
