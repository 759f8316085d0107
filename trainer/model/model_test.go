package model

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akhar-ocr/akhar/internal/script"
	. "github.com/akhar-ocr/akhar/internal/testkit"
	"github.com/akhar-ocr/akhar/trainer/cpu"
)

var (
	tiny = Config{
		Height: 16, Stem: []StemLayer{{4, [2]int{2, 2}}, {7, [2]int{2, 1}}, {8, [2]int{2, 2}}}, Width: 18, Blocks: 2, Frames: 2,
		Order: script.Drawn, Decoder: Decoder{Layers: 2, Width: 12, Heads: 2, Hidden: 20},
	}
	settings = Settings{CTCWeight: 0.6, AdamRatio: 1, WeightDecay: 0.1, Clip: 1}
)

func learner(t *testing.T) *Learner {
	m := Must(New(tiny, "abcde", 1))
	for _, p := range m.Params {
		if p.Size() == 1 {
			m.Weights[p.Off] = 0.5 // open the gates
		}
	}
	device := cpu.New(2)
	l := Must(NewLearner(&File{Model: m}, device, settings))
	t.Cleanup(func() { l.Close(); device.Close() })
	return l
}

func randomLines(widths ...int) []Line {
	rng, lines := rand.New(rand.NewPCG(1, 1)), make([]Line, len(widths))
	for i, width := range widths {
		lines[i].Image.Reshape(width, tiny.Height)
		for at := range lines[i].Image.Pix {
			lines[i].Image.Pix[at] = byte(rng.Uint32())
		}
		for range width / 9 {
			lines[i].Tokens = append(lines[i].Tokens, 1+rng.Int32N(5))
		}
	}
	return lines
}

func logitsOf(l *Learner, lines []Line) [][]float32 {
	all := make([][]float32, len(lines))
	Check(l.Logits(lines, func(i int, logits []float32) { all[i] = slices.Clone(logits) }))
	return all
}

func TestPaddingNeverChangesALine(t *testing.T) {
	l, lines := learner(t), randomLines(301, 1, 33, 64, 150, 9, 77, 12, 5000, 40, 41)
	together := logitsOf(l, lines)
	Check(l.Learn(lines))
	sum := Must(l.Gradients())
	Check(l.Update(1, 1, 0))
	for i := range lines {
		if !slices.Equal(logitsOf(l, lines[i:i+1])[0], together[i]) {
			t.Errorf("line %d reads otherwise alone", i)
		}
		Check(l.Learn(lines[i : i+1]))
	}
	for i, alone := range Must(l.Gradients()) {
		if math.Abs(float64(alone-sum[i])) > 1e-2+1e-3*math.Abs(float64(alone)) {
			t.Fatalf("gradient %d is %v line by line, and %v together", i, alone, sum[i])
		}
	}
}

// This covers what the operations' own checks cannot: how the graph shares and orders gradients.
func TestWholeModelGradientNumerically(t *testing.T) {
	l, lines := learner(t), randomLines(45, 30)
	Check(l.Learn(lines))
	gradients, weights := Must(l.Gradients()), l.Model.Weights
	loss := func(p Param, step float32) float64 {
		moved := slices.Clone(weights)
		for i := p.Off; i < p.Off+p.Size(); i++ {
			moved[i] += step * gradients[i]
		}
		probe := Must(NewLearner(&File{Model: &Model{Config: tiny, Alphabet: l.Model.Alphabet, Params: l.Model.Params, Weights: moved}}, l.device, settings))
		defer probe.Close()
		Check(probe.Learn(lines))
		Check(probe.Update(1, 1, 0))
		stats := Must(probe.TakeStats())
		return settings.CTCWeight*stats.CTC + (1-settings.CTCWeight)*stats.Attention
	}
	for _, p := range l.Model.Params {
		squares := 0.0
		for _, g := range gradients[p.Off:][:p.Size()] {
			squares += float64(g) * float64(g)
		}
		norm := math.Sqrt(squares)
		step := float32(2e-3 / (norm + 1e-3))
		if slope := (loss(p, step) - loss(p, -step)) / 4e-3; math.Abs(slope-norm) > 0.03*norm+0.005 {
			t.Errorf("%s: the loss has a slope of %.4f along a gradient of norm %.4f", p.Name, slope, norm)
		}
	}
}

func TestOverfitsAndAStepAllocatesNothing(t *testing.T) {
	l, lines, step := learner(t), randomLines(45, 30, 61), 0
	if allocations := testing.AllocsPerRun(200, func() {
		step++
		Check(l.Learn(lines))
		Check(l.Update(step, 17, 0.01))
	}); allocations > 0 {
		t.Errorf("%v allocations in a step", allocations)
	}
	for i, logits := range logitsOf(l, lines) {
		if got, want := l.Model.Greedy(logits), l.Model.Alphabet.Decode(lines[i].Tokens); got != want {
			t.Errorf("read %q, want %q", got, want)
		}
	}
}

func TestAnUpdateThatIsNotFiniteIsLeftOut(t *testing.T) {
	l, lines := learner(t), randomLines(8)
	before := slices.Clone(l.Model.Weights)
	lines[0].Tokens = []int32{1, 1, 1} // five frames' worth, in four
	Check(l.Learn(lines))
	Check(l.Update(1, 4, 0.01))
	if Must(l.TakeStats()).Skipped != 1 || !slices.Equal(Must(l.Snapshot()).Model.Weights, before) || tiny.MinWidth(lines[0].Tokens) != 12 {
		t.Error("the update was made")
	}
}

func TestFile(t *testing.T) {
	f := Must(learner(t).Snapshot())
	f.Notes, f.Beside[Momentum][0] = map[string]string{"note": "<kept>"}, 7
	file := Must(f.Encode())
	if back := Must(Decode(file, Momentum, Variance)); !bytes.Equal(Must(back.Encode()), file) || back.Beside[Momentum][0] != 7 {
		t.Error("the file changed on its way back")
	}
	replace := func(from, to string) []byte { return bytes.Replace(file, []byte(from), []byte(to), 1) }
	for want, damaged := range map[string][]byte{
		"not a safetensors":   file[:100],
		"cut short":           file[:len(file)-4],
		"weights are not":     append(bytes.Clone(file[:len(file)-1]), file[len(file)-1]^1),
		"upgrade akhar":       replace(`"akhar_format":"1"`, `"akhar_format":"9"`),
		"not an Akhar model":  replace("akhar_format", "other_format"),
		"ctc.bias is missing": replace(`"ctc.bias"`, `"ctc.bass"`),
	} {
		_, err := Decode(damaged)
		WantError(t, err, want)
	}
}
