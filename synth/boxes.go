package synth

import (
	"image"
	"slices"
)

// Box is where a part of a label is in its image.
type Box struct {
	Text   string
	Pixels image.Rectangle
}

// gatherBoxes returns the box of each cluster and each word, in the label's order, from those of the glyphs.
func gatherBoxes(text []rune, line []placed, glyphs []image.Rectangle) (clusters, words []Box) {
	byStart, starts := make([]image.Rectangle, len(text)), []int{len(text)}
	for i, p := range line {
		byStart[p.cluster], starts = byStart[p.cluster].Union(glyphs[i]), append(starts, p.cluster)
	}
	starts = slices.Compact(slices.Sorted(slices.Values(starts)))
	inWord := false
	for i, start := range starts[:len(starts)-1] {
		if text[start] == ' ' {
			inWord = false
			continue
		}
		box := Box{string(text[start:starts[i+1]]), byStart[start]}
		if clusters = append(clusters, box); !inWord {
			words, inWord = append(words, Box{}), true
		}
		word := &words[len(words)-1]
		word.Text, word.Pixels = word.Text+box.Text, word.Pixels.Union(box.Pixels)
	}
	return clusters, words
}
