package grammar

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// table is a weighted choice: each entry stands in it as often as it should be drawn.
type table []string

func (t table) pick(rng *rand.Rand) string { return t[rng.IntN(len(t))] }

// newTable reads a list such as "a:3 b:1 c", in which an entry without a weight weighs 1.
// Each entry passes through spell.
func newTable(list string, spell func(string) string) table {
	var t table
	for _, field := range strings.Fields(list) {
		weight := 1
		if at := strings.LastIndex(field, ":"); at >= 0 {
			if n, err := strconv.Atoi(field[at+1:]); err == nil {
				field, weight = field[:at], n
			}
		}
		t = append(t, slices.Repeat([]string{spell(field)}, weight)...)
	}
	return t
}

// plain reads a table of literal entries, with _ for a space.
func plain(list string) table {
	return newTable(list, func(entry string) string { return strings.ReplaceAll(entry, "_", " ") })
}

func cham(list string) table { return inBlock(0xAA00, list) }

// inBlock reads a table whose entries are pairs of hex digits, each a code point's place in a block.
func inBlock(block rune, list string) table {
	return newTable(list, func(entry string) string {
		var text []rune
		for ; entry != ""; entry = entry[2:] {
			low, err := strconv.ParseUint(entry[:2], 16, 8)
			if err != nil {
				panic(err)
			}
			text = append(text, block+rune(low))
		}
		return string(text)
	})
}
