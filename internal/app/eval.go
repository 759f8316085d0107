package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/progress"
	"github.com/akhar-ocr/akhar/internal/report"
	"github.com/akhar-ocr/akhar/internal/score"
	"github.com/akhar-ocr/akhar/trainer"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// shownConfusions is the number of confusions in a result.
const shownConfusions = 20

// EvalOptions say what to score on what.
type EvalOptions struct {
	Data        string
	Splits      []string // nil: the validation splits
	Models      []string
	Baseline    string
	Decoding    model.Decoding
	Report      string // the HTML file to write, if any
	FailOnGates bool
	Hardware    Hardware
	Jobs        int
}

// Scores are one model's errors.
type Scores struct {
	Model    string         `json:"model"`
	Decoding model.Decoding `json:"decoding"`
	score.Rates
	By         map[string]score.Rates `json:"by"` // package
	Gates      []GateResult           `json:"gates"`
	Checks     score.ChamChecks       `json:"checks"`
	Confusions []score.Confusion      `json:"confusions"`
	Confidence *score.Ranking         `json:"confidence,omitempty"`
	Training   trainer.Card           `json:"training,omitzero"`

	facts []report.Fact
	worst worstLines
}

// EvalResult is the first model's scores, and those of all if there are several.
type EvalResult struct {
	*Scores
	Data   string    `json:"data"` // its hash
	Models []*Scores `json:"models,omitempty"`
}

func (r *EvalResult) all() []*Scores {
	if r.Models == nil {
		return []*Scores{r.Scores}
	}
	return r.Models
}

// Eval reads a split with each model, and checks the manifest's gates.
func Eval(ctx context.Context, o *EvalOptions) (*EvalResult, error) {
	if err := checkReportPath(o.Report); err != nil {
		return nil, err
	}
	data, err := dataset.Load(ctx, o.Data)
	if err != nil {
		return nil, err
	}
	splits, err := data.Evaluation(o.Splits)
	if err := cmp.Or(err, data.Finished(ctx)); err != nil {
		return nil, err
	}
	on, err := o.Hardware.open(o.Jobs, false)
	if err != nil {
		return nil, err
	}
	defer on.close()
	// Every model is opened first, as a mistake in the last should not wait for the others.
	names := slices.DeleteFunc(append(slices.Clone(o.Models), o.Baseline), func(name string) bool { return name == "" })
	readers, scores := make([]*lineReader, len(names)), make([]*Scores, len(names))
	for i, name := range names {
		if readers[i], err = openReader(ctx, name, o.Decoding, on, o.Jobs); err != nil {
			return nil, err
		}
		defer readers[i].close()
	}
	for i, reader := range readers {
		if scores[i], err = measure(ctx, reader, slices.Concat(splits...)); err != nil {
			return nil, err
		}
		scores[i].Model = names[i]
	}

	result := &EvalResult{Scores: scores[0], Data: data.ID}
	var baseline *Scores
	if o.Baseline != "" {
		scores, baseline = scores[:len(scores)-1], scores[len(scores)-1]
	}
	if len(scores) > 1 {
		result.Models = scores
	}
	var missed []string
	for _, s := range scores {
		for i := 0; data.Manifest != nil && i < len(data.Manifest.Gates); i++ {
			if s.Gates = append(s.Gates, checkGate(data.Manifest.Gates[i], s, baseline)); s.Gates[i].Status == Missed {
				missed = append(missed, s.Model+" misses the gate "+s.Gates[i].Name)
			}
		}
	}
	if o.Report != "" {
		err = result.writeReport(o.Report, o.Data)
	}
	switch {
	case err != nil || !o.FailOnGates:
	case missed != nil:
		err = fmt.Errorf("%s", strings.Join(missed, "; "))
	case !slices.ContainsFunc(result.Gates, func(g GateResult) bool { return g.Status == Met }):
		err = fmt.Errorf("%s has no gate that could be measured", o.Data)
	}
	return result, err
}

func measure(ctx context.Context, reader *lineReader, parts []dataset.Part) (*Scores, error) {
	bar := progress.Start("eval", dataset.CountLines(parts))
	defer bar.Done()
	s := &Scores{Decoding: reader.Decoding, By: map[string]score.Rates{}, Gates: []GateResult{}, Training: reader.card}
	var all score.Tally
	var details score.Details
	var judged []score.Judged
	groups := map[string]*score.Tally{}
	for _, part := range parts {
		lines, err := part.Read(ctx)
		if err != nil {
			return nil, err
		}
		if err := reader.ReadAll(ctx, lines, func(line *dataset.Line, text model.Text) {
			one := score.Line(line.Label, text.Text)
			if all.Add(one); line.Package != "" {
				if groups[line.Package] == nil {
					groups[line.Package] = &score.Tally{}
				}
				groups[line.Package].Add(one)
			}
			details.Add(line.Label, text.Text)
			judged = append(judged, score.Judged{Confidence: text.Confidence, Errors: one.Characters})
			s.worst.offer(line, text, one.Characters)
			bar.Add(1)
		}); err != nil {
			return nil, err
		}
	}
	s.Rates, s.Checks, s.Confusions, s.Confidence = all.Rates(), details.Checks, details.Confusions(shownConfusions), score.Rank(judged)
	for name, tally := range groups {
		s.By[name] = tally.Rates()
	}
	s.facts = reader.card.Facts(reader.Model)
	return s, nil
}
