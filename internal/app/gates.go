package app

import (
	"fmt"

	"github.com/akhar-ocr/akhar/manifest"
)

// The values of GateResult.Status.
const (
	Met        = "met"
	Missed     = "missed"
	Unmeasured = "not measured"
)

// GateResult says how a model stands against a gate.
type GateResult struct {
	manifest.Gate
	Status string   `json:"status"`
	Value  *float64 `json:"value,omitempty"`
	Detail string   `json:"detail"`
}

// cer returns the CER on a package, or on all lines for none, and whether there were any such lines.
func (r *Scores) cer(pkg string) (float64, bool) {
	if pkg == "" {
		return r.CER, true
	}
	rates, ok := r.By[pkg]
	return rates.CER, ok
}

func checkGate(gate manifest.Gate, result, baseline *Scores) GateResult {
	g := GateResult{Gate: gate, Status: Unmeasured}
	value, ok := result.cer(gate.Package)
	met := false
	switch {
	case gate.Metric == manifest.ParagraphF1:
		g.Detail = "it needs pages, and this split has lines"
		return g
	case !ok:
		g.Detail = "this split has no lines of " + gate.Package
		return g
	case gate.Metric == manifest.CER:
		met, g.Detail = value < gate.Limit, fmt.Sprintf("CER %.2f%%, to be under %.2f%%", 100*value, 100*gate.Limit)
	case baseline == nil:
		g.Detail = "it needs the previous model, as eval --baseline"
		return g
	default:
		before, _ := baseline.cer(gate.Package)
		value -= before
		met, g.Detail = value <= gate.Limit, fmt.Sprintf("CER %+.2f points on the baseline's, to be at most %+.2f", 100*value, 100*gate.Limit)
	}
	if g.Status, g.Value = Missed, &value; met {
		g.Status = Met
	}
	return g
}
