// Package score measures how far read text is from the truth.
package score

import (
	"strings"

	"github.com/akhar-ocr/akhar/internal/script"
)

// Count is a number of edits, against the length of the truth in the same unit.
type Count struct{ Edits, Units int }

// Rate returns edits per unit. Text read from blank lines counts against a length of one.
func (c Count) Rate() float64 { return float64(c.Edits) / float64(max(c.Units, 1)) }

// Tally sums errors over lines. The zero value is empty.
type Tally struct {
	Lines, Exact                int
	Characters, Aksharas, Words Count
}

// Line scores one line. Both texts are brought to their label form first.
func Line(truth, read string) Tally {
	truth, read = script.Label(truth), script.Label(read)
	t := Tally{
		Lines:      1,
		Characters: count([]rune(truth), []rune(read)),
		Aksharas:   count(script.Aksharas(truth), script.Aksharas(read)),
		Words:      count(strings.Fields(truth), strings.Fields(read)),
	}
	if truth == read {
		t.Exact = 1
	}
	return t
}

// Add adds another tally's lines.
func (t *Tally) Add(other Tally) {
	*t = Tally{
		t.Lines + other.Lines, t.Exact + other.Exact,
		t.Characters.plus(other.Characters), t.Aksharas.plus(other.Aksharas), t.Words.plus(other.Words),
	}
}

// CER returns the edit rate over code points, spaces included.
func (t *Tally) CER() float64 { return t.Characters.Rate() }

// ExactRate returns the share of lines read without an error.
func (t *Tally) ExactRate() float64 { return Count{t.Exact, t.Lines}.Rate() }

// Rates is a tally as scripts get it.
type Rates struct {
	Lines int     `json:"lines"`
	CER   float64 `json:"cer"`
	AER   float64 `json:"aer"`
	WER   float64 `json:"wer"`
	Exact float64 `json:"exact"`
}

// Rates returns the tally's rates, as fractions.
func (t *Tally) Rates() Rates {
	return Rates{t.Lines, t.CER(), t.Aksharas.Rate(), t.Words.Rate(), t.ExactRate()}
}

func count[T comparable](truth, read []T) Count { return Count{Distance(truth, read), len(truth)} }

func (c Count) plus(other Count) Count { return Count{c.Edits + other.Edits, c.Units + other.Units} }

// Distance returns the fewest insertions, deletions and substitutions that turn a into b.
func Distance[T comparable](a, b []T) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
