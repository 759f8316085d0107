package grammar

import (
	"strconv"
	"strings"

	"github.com/akhar-ocr/akhar/augment"
	"github.com/akhar-ocr/akhar/manifest"
)

var (
	bookOpening = append(cham(`:180 5C:3`), plain(`-:4 -_:4 --`)...)
	bookMarks   = append(cham(`5D:3 5D5D 5E:2 5F`), plain(`,:24 .:14 ..:2 ...:2 ::3 ;:1 ?:2 !:2`)...)
	bookJoints  = plain(`_:96 -:2 _-_:2`)
)

// book writes a line as printed Cham has it: likely syllables, Western punctuation, dashes, numbers among the words,
// and now and then a Vietnamese heading.
func (w *Writer) book(words int, recipe *manifest.Text) {
	if w.rng.IntN(40) == 0 {
		w.heading(words)
		return
	}
	w.write(bookOpening.pick(w.rng))
	spaced := !augment.Happens(recipe.Unspaced, w.rng)
	for i := range words {
		if i > 0 && spaced && (!w.reading || !w.cursor.Joined()) {
			w.write(bookJoints.pick(w.rng))
		}
		left, right := "", ""
		if spaced && augment.Happens(recipe.Punctuation/6, w.rng) {
			left, right, _ = strings.Cut(proseBrackets.pick(w.rng), " ")
		}
		switch w.write(left); {
		case spaced && w.rng.IntN(60) == 0:
			w.plainNumber()
		case w.reading:
			w.word()
		default:
			w.invent(likelyWord)
		}
		if w.write(right); spaced && augment.Happens(recipe.Punctuation, w.rng) || i == words-1 && w.rng.IntN(4) == 0 {
			w.punctuate(bookMarks)
		}
	}
}

// plainNumber writes a number that cannot be taken for a word. Of the three digits that look like letters,
// 1 looks like one that starts no word.
func (w *Writer) plainNumber() {
	number := strconv.Itoa(1 + w.rng.IntN(2<<w.rng.IntN(10)))
	if number[0] != '1' && strings.Trim(number, "136") == "" {
		number = "1" + number
	}
	if w.rng.IntN(4) == 0 {
		w.write(number)
	} else {
		w.digits(number)
	}
}

func (w *Writer) heading(words int) {
	page := strconv.Itoa(1 + w.rng.IntN(300))
	switch w.rng.IntN(4) {
	case 0:
		w.write(page)
	case 1:
		w.gloss(words)
		w.write(" " + page)
	default:
		w.gloss(words)
	}
}
