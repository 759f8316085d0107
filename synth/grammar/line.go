// Package grammar invents the text of lines, from syllable grammars of Cham and Vietnamese.
package grammar

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/akhar-ocr/akhar/augment"
	"github.com/akhar-ocr/akhar/internal/script"
	"github.com/akhar-ocr/akhar/manifest"
)

const (
	asciiDigits = "0123456789"
	twoDandas   = string(script.ChamDanda) + string(script.ChamDanda)
)

var (
	proseOpening   = cham(`:97 5C:3`)
	proseEnding    = append(cham(`:50 5D:16 5D5D:8 5E:12 5F:3`), plain(`.:6 ?:2 !:2 ,:1`)...)
	proseMarks     = plain(`,:8 .:3 ;:1 ::1 ?:1 !:1`)
	stanzaOpening  = cham(`5E:3 5D`)
	stanzaEnding   = append(cham(`5E:4 5D:3 5D5D:2`), plain(`::2 _– ? !`)...)
	glossSeparator = plain(`_(:4 :_:2 _-_:2 _–_:2`)
	glossSymbols   = plain(`% + = * # & § °`)
)

// Alphabet returns every character that text of this kind can hold.
func Alphabet(kind string) string {
	all := []rune{' '}
	for r := '\uAA00'; r <= script.ChamTripleDanda; r++ {
		if script.IsCham(r) {
			all = append(all, r)
		}
	}
	var extra []string
	switch kind {
	case manifest.Prose:
		extra = append(append(extra, proseEnding...), proseMarks...)
	case manifest.Stanza:
		extra = stanzaEnding
	case manifest.Bilingual:
		extra = append(append(append(extra, glossSeparator...), glossSymbols...), ")/", asciiDigits, vietnameseTables().letters())
	}
	return script.Characters(string(all), strings.Join(extra, ""))
}

// wordMaker appends a word.
type wordMaker func(text []byte, rng *rand.Rand) []byte

// Writer writes lines. It keeps a buffer, so use one per goroutine.
type Writer struct {
	plain, ueOrWA, threeTiers, vietnamese wordMaker

	text    []byte
	rng     *rand.Rand
	heldOut bool
}

// NewWriter returns a Writer.
func NewWriter() *Writer {
	g := chamTables()
	return &Writer{
		plain: g.word(g.last), ueOrWA: g.word(g.ueOrWA), threeTiers: g.word(g.threeTiers),
		vietnamese: vietnameseTables().word,
	}
}

// Line returns a label by the recipe. Its words are all held out for evaluation, or none is.
func (w *Writer) Line(recipe *manifest.Text, heldOut bool, rng *rand.Rand) string {
	w.text, w.rng, w.heldOut = w.text[:0], rng, heldOut
	words := recipe.Words.Whole(rng)
	switch recipe.Kind {
	case manifest.Prose:
		w.prose(words, recipe)
	case manifest.Bilingual:
		w.bilingual(words)
	case manifest.Stanza:
		w.stanza(words)
	case manifest.MinimalPairs:
		w.minimalPairs(words)
	}
	return string(w.text)
}

func (w *Writer) write(s string) { w.text = append(w.text, s...) }

// word appends a word from this line's side of the hold-out.
func (w *Writer) word(maker wordMaker) {
	for start := len(w.text); ; w.text = w.text[:start] {
		if w.text = maker(w.text, w.rng); manifest.HeldOut(w.text[start:]) == w.heldOut {
			return
		}
	}
}

// words appends n words with a separator between them.
func (w *Writer) words(n int, maker wordMaker, separator string) {
	for i := range n {
		if i > 0 {
			w.write(separator)
		}
		w.word(maker)
	}
}

func (w *Writer) prose(words int, recipe *manifest.Text) {
	w.write(proseOpening.pick(w.rng))
	if augment.Happens(recipe.Unspaced, w.rng) {
		w.words(words, w.plain, "")
	} else {
		for range words - 1 {
			if w.word(w.plain); augment.Happens(recipe.Punctuation, w.rng) {
				w.write(proseMarks.pick(w.rng))
			}
			w.write(" ")
		}
		w.word(w.plain)
	}
	w.write(proseEnding.pick(w.rng))
}

// stanza is the only home of Cham digits. Noto draws three of them exactly like letters,
// and a reader can tell them apart here: no other line starts with a word and a danda.
func (w *Writer) stanza(words int) {
	for _, digit := range strconv.Itoa(1 + w.rng.IntN(99)) {
		w.text = utf8.AppendRune(w.text, script.ChamDigitZero+digit-'0')
	}
	w.write(stanzaOpening.pick(w.rng) + " ")
	w.words(words, w.plain, " ")
	w.write(stanzaEnding.pick(w.rng))
}

func (w *Writer) minimalPairs(words int) {
	switch w.rng.IntN(3) {
	case 0:
		w.words(words, w.ueOrWA, " ")
	case 1:
		w.words(words, w.threeTiers, " ")
	default:
		first := min(max(words/2, 2), words)
		w.words(first, w.plain, " ")
		if words > first {
			w.write([]string{twoDandas, twoDandas, string(script.ChamDanda), string(script.ChamDoubleDanda)}[w.rng.IntN(4)] + " ")
			w.words(words-first, w.plain, " ")
		}
		w.write(twoDandas)
	}
}

func (w *Writer) bilingual(words int) {
	w.words(words, w.plain, " ")
	separator := glossSeparator.pick(w.rng)
	w.write(separator)
	switch roll := w.rng.IntN(20); {
	case roll < 2:
		w.text = fmt.Appendf(w.text, "%d/%d/%d", 1+w.rng.IntN(28), 1+w.rng.IntN(12), 1400+w.rng.IntN(700))
	case roll < 4:
		w.gloss(1)
		w.text = fmt.Appendf(w.text, " %d%s", w.rng.IntN(200), glossSymbols.pick(w.rng))
	default:
		w.gloss(1 + w.rng.IntN(3))
	}
	if strings.HasSuffix(separator, "(") {
		w.write(")")
	}
}

// gloss appends Vietnamese words, at times with a capital or all in capitals.
func (w *Writer) gloss(words int) {
	start := len(w.text)
	w.words(words, w.vietnamese, " ")
	capitals := 0
	switch roll := w.rng.IntN(20); {
	case roll < 1:
		capitals = len(w.text) - start
	case roll < 7:
		_, capitals = utf8.DecodeRune(w.text[start:])
	}
	w.text = append(w.text[:start], append(bytes.ToUpper(w.text[start:start+capitals]), w.text[start+capitals:]...)...)
}
