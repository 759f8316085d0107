package fonts

import (
	"fmt"
	"strings"
	"testing"
)

func load(t *testing.T, names ...string) (fonts []*Font) {
	t.Helper()
	for _, name := range names {
		file, err := Read(name, "")
		if err != nil {
			t.Fatal(err)
		}
		f, err := Parse(file)
		if err != nil {
			t.Fatal(err)
		}
		fonts = append(fonts, f)
	}
	return fonts
}

func TestChainSplits(t *testing.T) {
	chain := NewChain(load(t, "NotoSansCham-Bold")[0], load(t, "NotoSans-Regular", "NotoSans-Bold"))
	for text, want := range map[string]string{
		"ꨆꨯ ꨓ꩝":        "[ꨆꨯ ꨓ꩝]NotoSansCham-Bold",
		"ꨆꨯ (người) ꨓ": "[ꨆꨯ (]NotoSansCham-Bold[người) ]NotoSans-Bold[ꨓ]NotoSansCham-Bold",
		"ꨆ ‰ ꨓ":        "[ꨆ ]NotoSansCham-Bold[‰]NotoSans-Bold[ ꨓ]NotoSansCham-Bold",
		"ꨆ x\u0323":    "[ꨆ ]NotoSansCham-Bold[x\u0323]NotoSans-Bold",
		"ꨆ కి":         "neither NotoSansCham-Bold nor a fallback font has [U+0C15 U+0C3F]",
		"ꨆ\u0323":      "neither NotoSansCham-Bold nor a fallback font has [U+AA06 U+0323]",
	} {
		var got strings.Builder
		runs, err := chain.Split([]rune(text))
		for _, run := range runs {
			fmt.Fprintf(&got, "[%s]%s", string([]rune(text)[run.Start:run.End]), run.Font.Name)
		}
		if err != nil {
			got.WriteString(err.Error())
		}
		if got.String() != want {
			t.Errorf("got  %s\nwant %s", &got, want)
		}
	}
}

func TestBadFontsAreNamed(t *testing.T) {
	if _, err := Read("NotoSansCham-Heavy", ""); err == nil || !strings.Contains(err.Error(), "NotoSansCham-Black") {
		t.Errorf("got %v, want a list of the bundled fonts", err)
	}
	if _, err := Parse(File{"notes", []byte("not a font")}); err == nil || !strings.Contains(err.Error(), "notes") {
		t.Errorf("got %v", err)
	}
}
