package app

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/progress"
	"github.com/akhar-ocr/akhar/internal/store"
)

// VerifyResult is what is wrong with a dataset.
type VerifyResult struct {
	Dataset string `json:"dataset"`
	dataset.Verdict
}

// Verify checks a dataset. If it finds faults, it returns both them and an error.
func Verify(ctx context.Context, location string) (*VerifyResult, error) {
	s, err := store.Open(location)
	if err != nil {
		return nil, err
	}
	d, err := dataset.Open(ctx, s)
	if err != nil {
		return nil, err
	}
	bar := progress.Start("verify", d.Plan.Manifest.Lines())
	defer bar.Done()
	verdict, err := d.Verify(ctx, func(lines int) { bar.Add(lines) })
	if err != nil {
		return nil, err
	}
	if verdict.Faults > 0 {
		err = fmt.Errorf("%s: faults found: %d", location, verdict.Faults)
	}
	return &VerifyResult{location, *verdict}, err
}

// Print writes the result for people.
func (r *VerifyResult) Print(w io.Writer) {
	for _, problem := range r.Problems {
		fmt.Fprintln(w, problem)
	}
	if r.Faults == 0 {
		fmt.Fprintf(w, "%s: %s lines in %d shards; hashes, counts, images and labels are right, and no label is in two splits\n",
			r.Dataset, humanize.Comma(int64(r.Lines)), r.Shards)
	}
}
