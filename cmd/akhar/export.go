package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/akhar-ocr/akhar/internal/app"
	"github.com/akhar-ocr/akhar/internal/dataset"
)

func exportCommand() *cobra.Command {
	var o app.ExportOptions
	format := choice{dataset.Paddle, []string{dataset.Paddle, dataset.Tesstrain}}
	cmd := &cobra.Command{
		Use:     "export DATASET --out DIR",
		Short:   "Write a dataset's lines for PaddleOCR or tesstrain",
		Example: "  akhar export out/data --format paddle --out paddle\n  akhar export out/data --format tesstrain --split train --out tess",
		Args:    cobra.ExactArgs(1),
		RunE: reports(func(ctx context.Context, args []string) (*app.ExportResult, error) {
			o.Data, o.Format = args[0], format.value
			return app.Export(ctx, &o)
		}),
	}
	required(cmd, &o.Out, "out", "the `DIR` to write to")
	cmd.Flags().Var(&format, "format", "the tool to write for")
	cmd.Flags().StringArrayVar(&o.Splits, "split", nil, "write only the split of this `NAME`; may be repeated")
	return cmd
}
