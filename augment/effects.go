package augment

// stage says what an effect works on. Stages follow each other in this order.
type stage int

const (
	wearing    stage = iota // ink coverage, under a guard that keeps every mark
	moving                  // ink coverage, on a canvas that grows so that nothing is clipped
	cluttering              // ink coverage, in its frame
	printing                // turns ink coverage into a picture
	lighting                // the picture, before the lens
	blurring                // the lens: at most one such effect for a line
	recording               // the sensor, and the file
)

type parameter struct {
	name          string
	usual, limits Range
}

type effect struct {
	name       string
	stage      stage
	apply      func(w *Workspace, ranges []Range)
	parameters []parameter
}

// effects lists every effect, in the order of application. Lengths are in pixels, levels from 0 to 255.
var effects = []effect{
	{"binarise", wearing, (*Workspace).binarise, []parameter{{"threshold", Range{0.3, 0.55}, Range{0.05, 0.9}}}},
	{"stroke", wearing, (*Workspace).stroke, []parameter{{"change", Range{-0.7, 0.9}, Range{-1.1, 1.1}}}},
	{"bleed", wearing, (*Workspace).bleed, []parameter{{"strength", Range{0.3, 1}, Range{0, 1}}}},
	{"dropout", wearing, (*Workspace).dropout, []parameter{{"depth", Range{0.4, 1}, Range{0, 1}}, {"size", Range{3, 8}, Range{2, 256}}}},

	{"letterpress", moving, (*Workspace).letterpress, []parameter{{"wear", Range{0.7, 1.1}, Range{0.5, 1.2}}, {"size", Range{12, 40}, Range{4, 256}}}},
	{"elastic", moving, (*Workspace).elastic, []parameter{{"amount", Range{0.5, 2}, Range{0, maxWarp}}, {"size", Range{12, 30}, Range{10, 256}}}},
	{"perspective", moving, (*Workspace).perspective, []parameter{{"amount", Range{1, 4}, Range{0, maxWarp}}}},
	{"wave", moving, (*Workspace).wave, []parameter{{"amplitude", Range{0.5, 2}, Range{0, 16}}, {"period", Range{150, 600}, Range{48, 10000}}}},
	{"rotate", moving, (*Workspace).rotate, []parameter{{"degrees", Range{-1, 1}, Range{-10, 10}}}},
	{"crop", moving, (*Workspace).crop, []parameter{{"spare_rows", Range{2, 20}, Range{2, 64}}}},

	{"neighbours", cluttering, (*Workspace).neighbours, []parameter{{"rows", Range{2, 8}, Range{1, 32}}}},
	{"underline", cluttering, (*Workspace).underline, []parameter{{"gap", Range{2, 9}, Range{2, 64}}, {"thickness", Range{0.6, 1.6}, Range{0.1, 3}}}},
	{"show_through", cluttering, (*Workspace).showThrough, []parameter{{"strength", Range{0.08, 0.25}, Range{0, 0.4}}}},

	{"paper", printing, (*Workspace).paper, []parameter{{"level", Range{180, 250}, Range{0, 255}}, {"ink", Range{10, 70}, Range{0, 255}}}},

	{"texture", lighting, (*Workspace).texture, []parameter{{"depth", Range{8, 30}, Range{0, 128}}, {"size", Range{3, 12}, Range{2, 256}}}},
	{"fibres", lighting, (*Workspace).fibres, []parameter{{"depth", Range{20, 50}, Range{0, 128}}}},
	{"streaks", lighting, (*Workspace).streaks, []parameter{{"count", Range{1, 4}, Range{0, 100}}, {"depth", Range{10, 45}, Range{0, 128}}}},
	{"light", lighting, (*Workspace).light, []parameter{{"level", Range{180, 255}, Range{64, 255}}}},
	{"vignette", lighting, (*Workspace).vignette, []parameter{{"depth", Range{20, 70}, Range{0, 160}}}},
	{"gamma", lighting, (*Workspace).gamma, []parameter{{"exponent", Range{0.7, 1.4}, Range{0.3, 3}}}},
	{"contrast", lighting, (*Workspace).contrast, []parameter{{"factor", Range{0.6, 1.3}, Range{0.2, 2}}}},

	{"motion_blur", blurring, (*Workspace).motionBlur, []parameter{{"length", Range{7, 13}, Range{1, 2 * maxBlurReach}}, {"degrees", Range{0, 180}, Range{-360, 360}}}},
	{"tremor_blur", blurring, (*Workspace).tremorBlur, []parameter{{"length", Range{7, 13}, Range{1, maxBlurReach}}}},
	{"defocus", blurring, (*Workspace).defocus, []parameter{{"radius", Range{1.5, 3}, Range{0.5, 6}}}},
	{"gaussian_blur", blurring, (*Workspace).gaussianBlur, []parameter{{"sigma", Range{0.5, 1.2}, Range{0.4, 3}}}},

	{"downsample", recording, (*Workspace).downsample, []parameter{{"scale", Range{0.55, 0.9}, Range{0.3, 1}}}},
	{"noise", recording, (*Workspace).noise, []parameter{{"sigma", Range{3, 12}, Range{0, 60}}}},
	{"specks", recording, (*Workspace).specks, []parameter{{"per_mille", Range{0.5, 3}, Range{0, 100}}}},
	{"jpeg", recording, (*Workspace).jpeg, []parameter{{"quality", Range{25, 85}, Range{5, 100}}}},
}

// noisy are the effects that leave neighbouring pixels unlike each other.
var noisy = []string{"texture", "noise", "jpeg"}

// stationary are the effects among those that move or clutter which leave the text where it is.
var stationary = []string{"letterpress", "show_through"}
