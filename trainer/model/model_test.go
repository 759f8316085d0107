package model_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	. "github.com/akhar-ocr/akhar/internal/testkit"
	"github.com/akhar-ocr/akhar/trainer/cpu"
	"github.com/akhar-ocr/akhar/trainer/model"
	"github.com/akhar-ocr/akhar/trainer/model/modeltest"
)

var settings = modeltest.Settings

func learnerOf(t *testing.T, f *model.File) *model.Learner {
	device := cpu.New(2)
	l := Must(model.NewLearner(f, device, settings))
	t.Cleanup(func() { l.Close(); device.Close() })
	return l
}

func learner(t *testing.T) *model.Learner { return learnerOf(t, modeltest.Tiny()) }

func TestPaddingNeverChangesALine(t *testing.T) {
	l, lines := learner(t), modeltest.Lines(301, 1, 33, 64, 150, 9, 77, 12, 5000, 40, 41)
	together := modeltest.Logits(l.Runner, lines)
	Check(l.Learn(lines))
	sum := Must(l.Gradients())
	Check(l.Update(1, 0))
	for i := range lines {
		if !slices.Equal(modeltest.Logits(l.Runner, lines[i:i+1])[0], together[i]) {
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
	l, lines := learner(t), modeltest.Lines(45, 30)
	Check(l.Learn(lines))
	gradients := Must(l.Gradients())
	loss := func(p model.Param, step float32) float64 {
		moved := modeltest.Tiny()
		for i := p.Off; i < p.Off+p.Size(); i++ {
			moved.Model.Weights[i] += step * gradients[i]
		}
		probe := learnerOf(t, moved)
		Check(probe.Learn(lines))
		Check(probe.Update(1, 0))
		stats := Must(probe.TakeStats())
		const tokens = 10
		return tokens * (settings.CTCWeight*stats.CTC + (1-settings.CTCWeight)*stats.Attention)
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
	l, lines, step := learner(t), modeltest.Lines(45, 30, 61), 0
	if allocations := testing.AllocsPerRun(200, func() {
		step++
		Check(l.Learn(lines))
		Check(l.Update(step, 0.01))
	}); allocations > 0 {
		t.Errorf("%v allocations in a step", allocations)
	}
	for i, logits := range modeltest.Logits(l.Runner, lines) {
		if got, want := l.Model.Greedy(logits), l.Model.Alphabet.Decode(lines[i].Tokens); got != want {
			t.Errorf("read %q, want %q", got, want)
		}
	}
}

func TestAnUpdateThatIsNotFiniteIsLeftOut(t *testing.T) {
	l, lines := learner(t), modeltest.Lines(8)
	before := slices.Clone(l.Model.Weights)
	lines[0].Tokens = []int32{1, 1, 1} // five frames' worth, in four
	Check(l.Learn(lines))
	Check(l.Update(1, 0.01))
	if Must(l.TakeStats()).Skipped != 1 || !slices.Equal(Must(l.Snapshot()).Model.Weights, before) || l.Model.Config.MinWidth(lines[0].Tokens) != 12 {
		t.Error("the update was made")
	}
}

func TestFile(t *testing.T) {
	f := Must(learner(t).Snapshot())
	f.Notes, f.Beside[model.Momentum][0] = map[string]string{"note": "<kept>"}, 7
	file := Must(f.Encode())
	if back := Must(model.Decode(file, model.Momentum, model.Variance)); !bytes.Equal(Must(back.Encode()), file) || back.Beside[model.Momentum][0] != 7 {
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
		_, err := model.Decode(damaged)
		WantError(t, err, want)
	}
}
