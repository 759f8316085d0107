package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/progress"
	"github.com/akhar-ocr/akhar/internal/score"
)

// EvalOptions say what to score on what.
type EvalOptions struct {
	Data            string
	Splits          []string // nil: the validation splits
	Model, Baseline string
	Hardware        Hardware
	Jobs            int
}

// EvalResult is a model's error rates.
type EvalResult struct {
	score.Rates
	By    map[string]score.Rates `json:"by"` // package
	Gates []GateResult           `json:"gates"`
}

// Eval reads a split with a model, and checks the manifest's gates.
func Eval(ctx context.Context, o *EvalOptions) (*EvalResult, error) {
	data, err := dataset.Load(ctx, o.Data)
	if err != nil {
		return nil, err
	}
	splits, err := data.Evaluation(o.Splits)
	if err := cmp.Or(err, data.Finished(ctx)); err != nil {
		return nil, err
	}
	parts := slices.Concat(splits...)
	on, err := o.Hardware.open(o.Jobs, false)
	if err != nil {
		return nil, err
	}
	defer on.close()
	var baseline *EvalResult
	if o.Baseline != "" {
		if baseline, err = o.measure(ctx, o.Baseline, on, parts); err != nil {
			return nil, err
		}
	}
	result, err := o.measure(ctx, o.Model, on, parts)
	if err == nil && data.Manifest != nil {
		for _, gate := range data.Manifest.Gates {
			result.Gates = append(result.Gates, checkGate(gate, result, baseline))
		}
	}
	return result, err
}

func (o *EvalOptions) measure(ctx context.Context, model string, on devices, parts []dataset.Part) (*EvalResult, error) {
	reader, closeReader, err := openReader(ctx, model, on, o.Jobs)
	if err != nil {
		return nil, err
	}
	defer closeReader()
	bar := progress.Start("eval", dataset.CountLines(parts))
	defer bar.Done()
	var all score.Tally
	groups := map[string]*score.Tally{}
	for _, part := range parts {
		lines, err := part.Read(ctx)
		if err != nil {
			return nil, err
		}
		if err := reader.ReadAll(ctx, lines, func(line *dataset.Line, text string) {
			one := score.Line(line.Label, text)
			if all.Add(one); line.Package != "" {
				if groups[line.Package] == nil {
					groups[line.Package] = &score.Tally{}
				}
				groups[line.Package].Add(one)
			}
			bar.Add(1)
		}); err != nil {
			return nil, err
		}
	}
	result := &EvalResult{Rates: all.Rates(), By: map[string]score.Rates{}, Gates: []GateResult{}}
	for name, tally := range groups {
		result.By[name] = tally.Rates()
	}
	return result, nil
}

// Print writes the result for people.
func (r *EvalResult) Print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(name string, r score.Rates) {
		fmt.Fprintf(table, "%s\t%7d\t%6.2f%%\t%6.2f%%\t%6.2f%%\t%6.2f%%\n", name, r.Lines, 100*r.CER, 100*r.AER, 100*r.WER, 100*r.Exact)
	}
	fmt.Fprintln(table, "\t  lines\t    CER\t    AER\t    WER\t  exact")
	for _, name := range slices.Sorted(maps.Keys(r.By)) {
		row(name, r.By[name])
	}
	row("all", r.Rates)
	fmt.Fprintln(table, "(edits over code points, aksharas and words)")
	for _, gate := range r.Gates {
		fmt.Fprintf(table, "gate %s\t%s\t%s\n", gate.Name, gate.Status, gate.Detail)
	}
	table.Flush()
}
