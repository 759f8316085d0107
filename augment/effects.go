package augment

// stage says what an effect works on. Stages follow each other in this order.
type stage int

const (
	inking    stage = iota // ink coverage, on a canvas that grows so that nothing is clipped
	printing               // turns ink coverage into a picture
	lighting               // the picture, before the lens
	blurring               // the lens: at most one such effect for a line
	recording              // the sensor
)

type parameter struct {
	name          string
	usual, limits Range
}

type effect struct {
	name       string
	stage      stage
	noisy      bool
	parameters []parameter
	apply      func(w *Workspace, ranges []Range)
}

// effects lists every effect, in the order of application. Lengths are in pixels, levels from 0 to 255.
var effects = []effect{
	{name: "rotate", stage: inking, apply: (*Workspace).rotate, parameters: []parameter{
		{"degrees", Range{-1, 1}, Range{-10, 10}},
	}},
	{name: "paper", stage: printing, apply: (*Workspace).paper, parameters: []parameter{
		{"level", Range{180, 250}, Range{0, 255}},
		{"ink", Range{10, 70}, Range{0, 255}},
	}},
	{name: "texture", stage: lighting, noisy: true, apply: (*Workspace).texture, parameters: []parameter{
		{"depth", Range{8, 30}, Range{0, 128}},
		{"size", Range{3, 12}, Range{2, 256}},
	}},
	{name: "light", stage: lighting, apply: (*Workspace).light, parameters: []parameter{
		{"level", Range{180, 255}, Range{64, 255}},
	}},
	{name: "motion_blur", stage: blurring, apply: (*Workspace).motionBlur, parameters: []parameter{
		{"length", Range{7, 13}, Range{1, 2 * maxBlurReach}},
		{"degrees", Range{0, 180}, Range{-360, 360}},
	}},
	{name: "tremor_blur", stage: blurring, apply: (*Workspace).tremorBlur, parameters: []parameter{
		{"length", Range{7, 13}, Range{1, maxBlurReach}},
	}},
	{name: "defocus", stage: blurring, apply: (*Workspace).defocus, parameters: []parameter{
		{"radius", Range{1.5, 3}, Range{0.5, 6}},
	}},
	{name: "noise", stage: recording, noisy: true, apply: (*Workspace).noise, parameters: []parameter{
		{"sigma", Range{3, 12}, Range{0, 60}},
	}},
	{name: "specks", stage: recording, apply: (*Workspace).specks, parameters: []parameter{
		{"per_mille", Range{0.5, 3}, Range{0, 100}},
	}},
}
