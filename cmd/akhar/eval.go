package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/akhar-ocr/akhar/internal/app"
)

const modelHelp = "the `MODEL`: a training folder or a .safetensors file"

func evalCommand() *cobra.Command {
	var o app.EvalOptions
	cmd := &cobra.Command{
		Use:     "eval DATA --model MODEL",
		Short:   "Measure a model's errors, and check the manifest's gates",
		Long:    "Measure a model's errors, and check the manifest's gates.\n" + dataHelp,
		Example: "  akhar eval out/data --model out/model\n  akhar eval out/data --model new --baseline old --json",
		Args:    cobra.ExactArgs(1),
		RunE: reports(func(ctx context.Context, args []string) (*app.EvalResult, error) {
			o.Data = args[0]
			return app.Eval(ctx, &o)
		}),
	}
	required(cmd, &o.Model, "model", modelHelp)
	cmd.Flags().StringVar(&o.Baseline, "baseline", "", "the previous `MODEL`, for gates that compare with it")
	cmd.Flags().StringArrayVar(&o.Splits, "split", nil, "the `NAME` of the split to read; may be repeated (default: val, and any val_…)")
	decodeFlag(cmd)
	deviceFlag(cmd, &o.Hardware)
	jobsFlag(cmd, &o.Jobs)
	return cmd
}
