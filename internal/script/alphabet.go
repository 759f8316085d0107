package script

import (
	"fmt"
	"maps"
	"slices"
)

// Order is the order in which a model emits the characters of a syllable.
type Order string

// The orders. Drawn order spares CTC from emitting a left vowel after a base that it sees later.
const (
	Logical Order = "logical"
	Drawn   Order = "drawn"
)

// Blank is the token that stands for no character: CTC's blank, and a decoder's start and end.
const Blank = 0

// Alphabet turns labels into tokens and back. It is safe for concurrent use.
type Alphabet struct {
	order  Order
	runes  []rune // token t is runes[t-1]
	tokens map[rune]int32
}

// NewAlphabet numbers the given characters from 1.
func NewAlphabet(characters string, order Order) (*Alphabet, error) {
	if order != Logical && order != Drawn {
		return nil, fmt.Errorf("order %q is neither %s nor %s", order, Logical, Drawn)
	}
	a := &Alphabet{order: order, runes: []rune(characters), tokens: map[rune]int32{}}
	for i, r := range a.runes {
		if a.tokens[r] != Blank {
			return nil, fmt.Errorf("the alphabet has %U twice", r)
		}
		a.tokens[r] = int32(i + 1)
	}
	return a, nil
}

// Characters returns the distinct characters of the texts, in code point order.
func Characters(texts ...string) string {
	seen := map[rune]bool{}
	for _, text := range texts {
		for _, r := range text {
			seen[r] = true
		}
	}
	return string(slices.Sorted(maps.Keys(seen)))
}

// Size returns the number of tokens, Blank included.
func (a *Alphabet) Size() int { return len(a.runes) + 1 }

// Encode returns the tokens of a label.
func (a *Alphabet) Encode(label string) ([]int32, error) {
	if a.order == Drawn {
		label = ToDrawn(label)
	}
	tokens := make([]int32, 0, len(label)/2)
	for _, r := range label {
		token, ok := a.tokens[r]
		if !ok {
			return nil, fmt.Errorf("%U is not in the alphabet", r)
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}

// Decode returns the label that tokens spell. None of them may be Blank.
func (a *Alphabet) Decode(tokens []int32) string {
	text := make([]rune, len(tokens))
	for i, token := range tokens {
		text[i] = a.runes[token-1]
	}
	if a.order == Drawn {
		return Label(FromDrawn(string(text)))
	}
	return Label(string(text))
}
