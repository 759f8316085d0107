package fonts

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-text/typesetting/font"

	. "github.com/akhar-ocr/akhar/internal/testkit"
)

func load(names ...string) []*Font { return Must(Load(names, "")) }

func TestChainSplits(t *testing.T) {
	chain := NewChain(load("NotoSansCham-Bold")[0], load("NotoSans-Regular", "NotoSans-Bold"))
	for text, want := range map[string]string{
		"ꨆꨯ ꨓ꩝":        "[ꨆꨯ ꨓ꩝]NotoSansCham-Bold",
		"ꨆꨯ (người) ꨓ": "[ꨆꨯ (]NotoSansCham-Bold[người) ]NotoSans-Bold[ꨓ]NotoSansCham-Bold",
		"ꨆ ‰ ꨓ":        "[ꨆ ]NotoSansCham-Bold[‰]NotoSans-Bold[ ꨓ]NotoSansCham-Bold",
		"ꨆ x\u0323":    "[ꨆ ]NotoSansCham-Bold[x\u0323]NotoSans-Bold",
		"ꨆ కి":         "neither NotoSansCham-Bold nor a fallback font has [U+0C15 U+0C3F]",
		"ꨆ\u0323":      "neither NotoSansCham-Bold nor a fallback font has [U+AA06 U+0323]",
	} {
		var got strings.Builder
		runs, err := chain.Split([]rune(text), 0)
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
	if _, err := Load([]string{"NotoSansCham-Heavy"}, ""); err == nil || !strings.Contains(err.Error(), "NotoSansCham-Black") {
		t.Errorf("got %v, want a list of the bundled fonts", err)
	}
	if _, err := Load([]string{Write(t.TempDir(), "notes.ttf", "not a font")}, ""); err == nil || !strings.Contains(err.Error(), "notes") {
		t.Errorf("got %v", err)
	}
}

// The variable font is one of the shaping library's test files.
func TestVariableFontGivesItsNamedInstances(t *testing.T) {
	dir := strings.TrimSpace(string(Must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/go-text/typesetting").Output())))
	file := Must(os.ReadFile(dir + "/font/testdata/Selawik-VF-Subset.ttf"))
	for table := range int(binary.BigEndian.Uint16(file[4:])) { // its tables are not aligned, as they must be
		file = append(file, make([]byte, -len(file)&3)...)
		record := file[12+16*table:]
		start, size := binary.BigEndian.Uint32(record[8:]), binary.BigEndian.Uint32(record[12:])
		binary.BigEndian.PutUint32(record[8:], uint32(len(file)))
		file = append(file, file[start:start+size]...)
	}
	faces := load(Write(t.TempDir(), "Variable.ttf", file))
	thin, thick := faces[0], Must(Parse(faces[len(faces)-1].Source))
	widthOf := func(f *Font) (width float32) {
		for glyph := range font.GID(4) {
			width += f.NewFace().HorizontalAdvance(glyph)
		}
		return width
	}
	if len(faces) != 5 || thin.Weight != 300 || thick.Weight != 700 || widthOf(thin) == widthOf(thick) || !strings.Contains(thick.Name, "@wght=") {
		t.Errorf("%s and %s are alike", thin.Name, thick.Name)
	}
}
