// Package weights embeds the shipped models. docs/models.md says how each was trained.
package weights

import "embed"

//go:embed *.safetensors
var files embed.FS

// Default is the recogniser that is used when none is named.
const Default = "cham"

// Detector is the line detector.
const Detector = "detector"

// Recognisers are the names of the shipped recognisers.
var Recognisers = []string{Default, "telugu"}

// File returns a shipped model's file, or nil if there is none of that name.
func File(name string) []byte {
	data, _ := files.ReadFile(name + ".safetensors")
	return data
}
