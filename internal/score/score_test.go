package score

import "testing"

func TestLine(t *testing.T) {
	for _, c := range []struct {
		why, truth, read string
		want             Rates
	}{
		{"order matters", "కమ", "మక", Rates{1, 1, 1, 1, 0}},
		{"a wrong mark costs one character and one akshara", "ꨆꨪ ꨓ", "ꨆꨫ ꨓ", Rates{1, 0.25, 1.0 / 3, 0.5, 0}},
		{"equivalent spellings are equal", "ꨆꨭꨩ  ệ", " ꨆꨩꨭ e\u0323\u0302", Rates{1, 0, 0, 0, 1}},
		{"text on a blank line counts", "", "ab", Rates{1, 2, 2, 1, 0}},
	} {
		if got := Line(c.truth, c.read); got.Rates() != c.want {
			t.Errorf("%s: got %+v, want %+v", c.why, got.Rates(), c.want)
		}
	}
}

func TestRatesWeighLinesByLength(t *testing.T) {
	tally := Line("kitten", "sitting")
	tally.Add(Line("abcd", "abcd"))
	if got, want := tally.Rates(), (Rates{2, 0.3, 0.3, 0.5, 0.5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
