package cpu

import (
	"runtime"
	"sync/atomic"

	"github.com/akhar-ocr/akhar/trainer/cpu/vec"
)

// spins is how often an idle helper looks for work before it sleeps. Jobs follow each other
// within microseconds, and waking a thread takes longer than many of them.
const spins = 2000

// job does one share of some work. The shares of a job must not depend on each other.
type job func(*share)

// share is one of the equal parts into which all work is cut, with scratch memory of its own.
// Which thread runs a share is left to chance; what the share computes is not.
type share struct {
	index int
	all   []*share

	product              vec.Product
	packed               vec.Packed
	rows, columns, other []int32
	spans                []span
	chunk                chunk
	a, b, c, d           []float32
	partial              []float32 // this share's part of a sum over all shares
}

// part returns this share's range of n things.
func (s *share) part(n int) (from, to int) {
	return n * s.index / len(s.all), n * (s.index + 1) / len(s.all)
}

// zeroPartial returns s.partial as n zeros.
func (s *share) zeroPartial(n int) []float32 {
	s.partial = vec.Resize(s.partial, n)
	clear(s.partial)
	return s.partial
}

// gather returns the job that adds every share's partial sums to the totals, which they hold end to end.
func gather(totals ...[]float32) job {
	return func(s *share) {
		offset := 0
		for _, total := range totals {
			from, to := s.part(len(total))
			for _, other := range s.all {
				vec.Add(total[from:to], other.partial[offset+from:])
			}
			offset += len(total)
		}
	}
}

// pool runs jobs on the caller's thread and on helpers. Whoever is free takes the next share,
// so a helper that the loader has displaced holds nobody up.
type pool struct {
	shares             []*share
	job                job
	unclaimed, running atomic.Int32
	wake               chan struct{}
}

func newPool(threads int) *pool {
	p := &pool{shares: make([]*share, threads), wake: make(chan struct{}, threads-1)}
	for i := range p.shares {
		p.shares[i] = &share{index: i, all: p.shares}
	}
	for range threads - 1 {
		go p.help()
	}
	return p
}

func (p *pool) close() { close(p.wake) }

func (p *pool) run(j job) {
	p.job = j
	p.running.Store(int32(len(p.shares)))
	p.unclaimed.Store(int32(len(p.shares)))
	for len(p.wake) < cap(p.wake) {
		p.wake <- struct{}{}
	}
	for p.work(); p.running.Load() > 0; {
		runtime.Gosched()
	}
}

// work runs shares until none is left, and reports whether it ran any.
func (p *pool) work() (worked bool) {
	for left := p.unclaimed.Load(); left > 0; left = p.unclaimed.Load() {
		if p.unclaimed.CompareAndSwap(left, left-1) {
			p.job(p.shares[left-1])
			p.running.Add(-1)
			worked = true
		}
	}
	return worked
}

func (p *pool) help() {
	for range p.wake {
		for idle := 0; idle < spins; idle++ {
			if p.work() {
				idle = 0
			}
			runtime.Gosched()
		}
	}
}
