package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/akhar-ocr/akhar/internal/app"
	"github.com/akhar-ocr/akhar/internal/weights"
)

func readCommand() *cobra.Command {
	var o app.ReadOptions
	var line bool
	format := "text"
	cmd := &cobra.Command{
		Use:     "read --line FILE…",
		Short:   "Read images of lines, and print one line of text for each",
		Example: "  akhar read --line line-1.png\n  akhar read --line --model out/model line-1.png line-2.jpg",
		Args:    cobra.MinimumNArgs(1),
		PreRunE: func(*cobra.Command, []string) error {
			if !line {
				return errors.New("this version reads single lines, not pages: pass --line")
			}
			return nil
		},
		RunE: does(func(cmd *cobra.Command, args []string) error {
			o.Files = args
			return app.ReadLines(cmd.Context(), &o, func(text app.LineText) error {
				if format == "json" || wantsJSON(cmd) {
					return json.NewEncoder(cmd.OutOrStdout()).Encode(text)
				}
				_, err := fmt.Fprintln(cmd.OutOrStdout(), text.Text)
				return err
			})
		}),
	}
	cmd.Flags().StringVar(&o.Model, "model", weights.Default, modelHelp)
	cmd.Flags().BoolVar(&line, "line", false, "take each image as one line")
	cmd.Flags().Var(oneOf(&format, "text", "json"), "format", "what to print for each image")
	decodeFlag(cmd, &o.Decoding)
	deviceFlag(cmd, &o.Hardware)
	jobsFlag(cmd, &o.Jobs)
	return cmd
}
