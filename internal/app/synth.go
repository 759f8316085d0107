// Package app holds the whole jobs that the commands offer. Results are returned, progress goes to the log.
package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/akhar-ocr/akhar/internal/cluster"
	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/progress"
	"github.com/akhar-ocr/akhar/internal/store"
	"github.com/akhar-ocr/akhar/manifest"
	"github.com/akhar-ocr/akhar/synth"
)

// SynthOptions say which dataset to build, and where.
type SynthOptions struct {
	Manifest, Out string
	Lines         int     // 0: the manifest's
	Seed          *uint64 // nil: the manifest's
	Bake          bool
	Jobs          int
	NATS          string // empty: in this process
}

// SynthResult is a finished dataset.
type SynthResult struct {
	Dataset string `json:"dataset"`
	dataset.Summary
	Made    int     `json:"shards_made"`
	Kept    int     `json:"shards_kept"`
	Seconds float64 `json:"seconds"`
}

// Synth builds whatever a dataset lacks.
func Synth(ctx context.Context, o *SynthOptions) (*SynthResult, error) {
	start := time.Now()
	plan, files, err := o.plan()
	if err != nil {
		return nil, err
	}
	out, err := store.Open(o.Out)
	if err != nil {
		return nil, err
	}
	var conn *cluster.Conn
	if o.NATS != "" {
		if conn, err = cluster.Connect(o.NATS); err != nil {
			return nil, err
		}
		defer conn.Close()
	}
	d, err := dataset.Create(ctx, out, plan, files)
	if err != nil {
		return nil, err
	}
	lines := plan.Manifest.Lines()
	slog.Info("making lines; the words are invented, from a syllable grammar", "lines", lines, "shards", plan.Manifest.ShardCount())

	result, bar := &SynthResult{Dataset: o.Out}, progress.Resume("synth", 0)
	defer bar.Done()
	report := func(s cluster.Status) {
		result.Made, result.Kept = s.Made, s.Kept
		bar.Report(float64(s.Lines)/float64(lines), s.Lines, "workers", s.Workers)
	}
	var summary *dataset.Summary
	if conn != nil {
		summary, err = cluster.Coordinate(ctx, conn, d, report)
	} else {
		summary, err = cluster.Local(ctx, d, o.Jobs, report)
	}
	if err != nil {
		return nil, err
	}
	result.Summary, result.Seconds = *summary, time.Since(start).Seconds()
	return result, nil
}

func (o *SynthOptions) plan() (*manifest.Plan, synth.Files, error) {
	m, err := manifest.Load(o.Manifest)
	if err != nil {
		return nil, nil, err
	}
	if o.Lines > 0 {
		if err := m.Scale(o.Lines); err != nil {
			return nil, nil, err
		}
	}
	if o.Seed != nil {
		m.Seed = *o.Seed
	}
	if o.Bake {
		m.Policy.Blur = manifest.Baked
	}
	plan, files, err := synth.NewPlan(m)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", o.Manifest, err)
	}
	return plan, files, nil
}

// Print writes the result for people.
func (r *SynthResult) Print(w io.Writer) {
	fmt.Fprintf(w, "%s: %s lines, %s, in %.1f s (shards: %d made, %d already there)\n",
		r.Dataset, humanize.Comma(int64(r.Lines)), humanize.Bytes(uint64(r.Bytes)), r.Seconds, r.Made, r.Kept)
	for _, reason := range slices.Sorted(maps.Keys(r.Rejected)) {
		fmt.Fprintf(w, "  candidates drawn again, for %s: %s\n", reason, humanize.Comma(int64(r.Rejected[reason])))
	}
}
