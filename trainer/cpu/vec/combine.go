package vec

import "math"

// Terms is the most slices that Combine mixes.
const Terms = 6

// Blend has a row of factors for each output, one for each input.
type Blend [][Terms]float32

// combination is the arguments of one kernel call.
type combination struct {
	in, out    [Terms]*float32
	factors    *[Terms]float32
	n, outputs int
	floor      float32
	add        bool
}

// Combiner mixes slices. The zero value is ready; use one per goroutine.
type Combiner struct{ args combination }

// Combine sets the first n elements of each of out to its blend of in, or adds that to them.
// There may be fewer outputs than rows. No output may overlap an input.
func (c *Combiner) Combine(out, in [][]float32, n int, blend Blend, add, relu bool) {
	a := &c.args
	*a = combination{factors: &blend[0], n: n & -current.lanes, outputs: len(blend[:len(out)]), floor: float32(math.Inf(-1)), add: add}
	if relu {
		a.floor = 0
	}
	var terms [Terms][]float32
	for j := range terms {
		terms[j] = in[min(j, len(in)-1)][:n] // with a factor of 0 past the last
		a.in[j] = &terms[j][0]
	}
	for i, y := range out {
		a.out[i] = &y[:n][0]
	}
	if a.n > 0 {
		current.combine(a)
	}
	for i := 0; i < len(out) && a.n < n; i++ {
		f, y := blend[i], out[i][:n]
		for at := a.n; at < n; at++ {
			sum := f[0]*terms[0][at] + f[1]*terms[1][at] + f[2]*terms[2][at] + f[3]*terms[3][at] + f[4]*terms[4][at] + f[5]*terms[5][at]
			if add {
				sum += y[at]
			}
			y[at] = max(sum, a.floor)
		}
	}
}

// CombinePacked sets each of out to its blend of in, which have one shape.
func (c *Combiner) CombinePacked(out, in []Packed, blend Blend) {
	var to, from [Terms][]float32
	for j := range in {
		from[j] = in[j].data
	}
	for i := range out {
		out[i].resize(in[0].depth, in[0].width, false)
		to[i] = out[i].data
	}
	c.Combine(to[:len(out)], from[:len(in)], len(from[0]), blend, false, false)
}
