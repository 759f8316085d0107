package synth

import (
	"fmt"
	"image"
	"slices"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/harfbuzz"

	"github.com/akhar-ocr/akhar/fonts"
)

const dottedCircle = '\u25CC'

// Why a candidate for a line is rejected.
const (
	otherSplit   = "label_of_another_split"
	invalidText  = "invalid_text"
	uncovered    = "no_font_covers"
	missingGlyph = "missing_glyph"
	brokenShape  = "dotted_circle"
	blankGlyph   = "blank_glyph"
	hugeGlyph    = "oversized_glyph"
)

// rejection says why a text cannot be a line.
type rejection struct {
	reason string
	cause  error
}

// glyph is one shape of a face.
type glyph struct {
	outline
	id     font.GID
	number int // among all glyphs of its shaper
}

// placed is a glyph in a line.
type placed struct {
	glyph   *glyph
	cluster int         // the index of its cluster's first code point
	offset  image.Point // from the pen
	advance int
}

// face is a font with the state that one goroutine needs to shape with it.
type face struct {
	name     string
	outlines *font.Face
	shaping  *harfbuzz.Font
	circle   font.GID
	glyphs   map[font.GID]*glyph
}

// shaper turns text into glyphs, and refuses text that they would not show truly.
// The zero value is ready; it keeps caches, so use one per goroutine.
type shaper struct {
	faces  map[*fonts.Font]*face
	buffer *harfbuzz.Buffer
	glyphs int
	line   []placed
}

func (s *shaper) face(f *fonts.Font) *face {
	if s.faces == nil {
		s.faces, s.buffer = map[*fonts.Font]*face{}, harfbuzz.NewBuffer()
	}
	if s.faces[f] == nil {
		outlines := font.NewFace(f.Tables)
		circle, _ := outlines.NominalGlyph(dottedCircle)
		s.faces[f] = &face{f.Name, outlines, harfbuzz.NewFont(outlines), circle, map[font.GID]*glyph{}}
	}
	return s.faces[f]
}

func (s *shaper) glyph(f *face, id font.GID) *glyph {
	g := f.glyphs[id]
	if g == nil {
		data, _ := f.outlines.GlyphDataOutline(id) // no outline is a blank glyph
		g = &glyph{flatten(data.Segments, int(f.outlines.Upem())), id, s.glyphs}
		f.glyphs[id] = g
		s.glyphs++
	}
	return g
}

// shape returns the glyphs of text from left to right. They are valid until the next call.
func (s *shaper) shape(text []rune, chain *fonts.Chain) ([]placed, *rejection) {
	runs, err := chain.Split(text)
	if err != nil {
		return nil, &rejection{uncovered, err}
	}
	s.line = s.line[:0]
	for _, run := range runs {
		if r := s.shapeRun(text, run); r != nil {
			return nil, r
		}
	}
	return s.line, nil
}

func (s *shaper) shapeRun(text []rune, run fonts.Run) *rejection {
	f, b := s.face(run.Font), s.buffer
	b.Clear()
	b.Flags = harfbuzz.RemoveDefaultIgnorables
	b.AddRunes(text, run.Start, run.End-run.Start)
	b.Props.Script, b.Props.Direction = run.Script, harfbuzz.LeftToRight
	b.Shape(f.shaping, nil) // in font units

	unitsPerEm := int(f.outlines.Upem())
	scale := func(v harfbuzz.Position) int { return int(v) * em / unitsPerEm }
	for i, info := range b.Info {
		g, r := s.glyph(f, info.Glyph), text[info.Cluster]
		reason := ""
		switch {
		case info.Glyph == 0:
			reason = missingGlyph
		case info.Glyph == f.circle && !slices.Contains(text, dottedCircle):
			reason = brokenShape
		case g.box.Empty() && !fonts.Invisible(r):
			reason = blankGlyph
		case !g.box.In(image.Rect(-maxReach, -maxReach, maxReach, maxReach)):
			reason = hugeGlyph
		}
		if reason != "" {
			return &rejection{reason, fmt.Errorf("%s, in the cluster that starts with %U", f.name, r)}
		}
		position := &b.Pos[i]
		s.line = append(s.line, placed{g, info.Cluster, image.Pt(scale(position.XOffset), -scale(position.YOffset)), scale(position.XAdvance)})
	}
	return nil
}
