package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-analyze/charts"
)

// Point is a row of a run's metrics log. Losses are per token, and 0 where the stage has none.
type Point struct {
	Step        int      `json:"step"`
	Lines       int      `json:"lines"`
	Seconds     float64  `json:"seconds"`
	DeviceHours float64  `json:"device_hours"`
	Stage       string   `json:"stage"`
	Rate        float64  `json:"learning_rate"`
	CTC         float64  `json:"ctc_loss"`
	Attention   float64  `json:"attention_loss"`
	CER         *float64 `json:"validation_cer,omitempty"`
}

// Training returns the page about a run.
func Training(facts []Fact, history []Point) ([]byte, error) {
	scored := slices.DeleteFunc(slices.Clone(history), func(p Point) bool { return p.CER == nil })
	loss, err := chart(history, "%.2f", []string{"CTC", "attention"}, func(p Point) []float64 { return []float64{p.CTC, p.Attention} })
	if err != nil {
		return nil, err
	}
	cer, err := chart(scored, "%.1f%%", []string{"CER"}, func(p Point) []float64 { return []float64{100 * *p.CER} })
	if err != nil {
		return nil, err
	}
	return render("training.html", map[string]any{"Facts": facts, "Loss": loss, "CER": cer, "Scored": scored})
}

// chart returns an SVG of some figures by step, or nothing if there are too few.
func chart(points []Point, format string, names []string, figures func(Point) []float64) ([]byte, error) {
	if len(points) < 2 {
		return nil, nil
	}
	series, steps, top := make([][]float64, len(names)), make([]string, len(points)), 1e-9
	for i, p := range points {
		steps[i] = strconv.Itoa(p.Step)
		for s, v := range figures(p) {
			if i >= len(points)/20 { // the first few would flatten the rest
				top = max(top, v)
			}
			series[s] = append(series[s], v)
		}
	}
	for _, values := range series {
		for i, v := range values {
			if v > top {
				values[i] = charts.GetNullValue()
			}
		}
	}
	option := charts.NewLineChartOptionWithData(series)
	option.Legend.SeriesNames = names
	option.XAxis = charts.XAxisOption{Title: "step", Labels: steps, LabelCount: min(len(points), 9), BoundaryGap: new(false)}
	option.YAxis = []charts.YAxisOption{{Min: new(0.0), ValueFormatter: func(v float64) string { return fmt.Sprintf(format, v) }}}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: 900, Height: 340})
	if err := painter.LineChart(option); err != nil {
		return nil, err
	}
	return painter.Bytes()
}
