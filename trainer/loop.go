package trainer

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"
)

const (
	checkpointInterval = 2 * time.Minute
	// pollInterval is how often the loop waits for the device, to hear about the loss.
	pollInterval = 250 * time.Millisecond
	// validations is the number of times that a run is scored, at equal shares of its length.
	validations = 8
)

// share returns how much of the run is done. Only under a budget does it depend on the clock.
func (r *run) share() float64 {
	switch l := r.Length; {
	case l.Steps > 0:
		return float64(r.Step) / float64(l.Steps)
	case l.Epochs > 0:
		return float64(r.Lines) / (float64(l.Epochs) * float64(r.epochLines))
	default:
		return r.Seconds / l.Budget.Seconds()
	}
}

func (r *run) loop(ctx context.Context) error {
	r.began, r.before = time.Now(), r.Seconds
	if r.share() < 1 {
		loading, stop := context.WithCancel(ctx)
		defer stop()
		r.loader.start(loading, r.Next)
	}
	polled, saved := time.Now(), time.Now()
	for {
		if r.Due || r.share() >= 1 && r.Validated < r.Step {
			if err := r.validate(ctx); err != nil {
				return err
			}
			saved = time.Now()
		}
		if r.share() >= 1 {
			return r.poll()
		}
		err := r.step(ctx)
		if err == nil && time.Since(polled) > pollInterval {
			polled, err = time.Now(), r.poll()
		}
		if err == nil && time.Since(saved) > checkpointInterval {
			if err = r.poll(); err == nil {
				saved, err = time.Now(), r.save(ctx, false, 0)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (r *run) step(ctx context.Context) error {
	asked := time.Now()
	b, err := receive(ctx, r.loader.ready)
	if err != nil {
		return err
	} else if b == nil {
		return r.loader.err
	}
	r.waited += time.Since(asked)

	before := r.share()
	if err := r.learner.Learn(b.lines); err != nil {
		return err
	}
	if err := r.learner.Update(r.Step+1, b.tokens, r.Preset.Training.rate(r.Step+1, before)); err != nil {
		return err
	}
	r.Step, r.Lines, r.Next = r.Step+1, r.Lines+len(b.lines), b.next
	r.Seconds = r.before + time.Since(r.began).Seconds()
	r.Due = int(r.share()*validations) > int(before*validations)
	r.status.NewLines += len(b.lines)
	r.loader.spent <- b
	return nil
}

// poll takes the losses from the device, stops the run if they are not finite, and reports.
func (r *run) poll() error {
	stats, err := r.learner.TakeStats()
	switch {
	case err != nil:
		return err
	case stats.Skipped == 0:
	case math.IsNaN(stats.CTC - stats.CTC):
		return r.notFinite("the CTC loss is")
	case math.IsNaN(stats.Attention - stats.Attention):
		return r.notFinite("the attention loss is")
	default:
		return r.notFinite("the gradient is")
	}
	s := &r.status
	if steps := float64(r.Step - r.polledStep); steps > 0 {
		// The first figure stands alone; later ones are smoothed.
		weight := max(0.1, steps/float64(r.Step-r.firstStep))
		s.CTC += weight * (stats.CTC/steps - s.CTC)
		s.Attention += weight * (stats.Attention/steps - s.Attention)
		s.WaitShare = r.waited.Seconds() / time.Since(r.began).Seconds()
	}
	s.Share, s.Step, s.Lines, s.Seconds, s.BestCER = r.share(), r.Step, r.Lines, r.Seconds, r.bestCER
	if math.IsInf(s.BestCER, 1) {
		s.BestCER = -1
	}
	r.polledStep = r.Step
	r.Report(*s)
	return nil
}

func (r *run) notFinite(what string) error {
	return fmt.Errorf("%s not finite by step %d, most likely because the learning rate, %v, is too high; the checkpoint of step %d is kept",
		what, r.Step, r.Preset.Training.LearningRate, r.savedStep)
}

// validate scores the model, and keeps it if it is the best. With nothing to score on, the latest is the best.
func (r *run) validate(ctx context.Context) error {
	if err := r.poll(); err != nil {
		return err
	}
	cer, err := r.judge.score(ctx)
	if err != nil {
		return err
	}
	best := math.IsNaN(cer) || cer <= r.bestCER
	if !math.IsNaN(cer) {
		r.bestCER = min(r.bestCER, cer)
		slog.Info("validated", "step", r.Step, "cer", fmt.Sprintf("%.2f%%", 100*cer), "best", best)
	}
	r.Validated, r.Due = r.Step, false
	// Once the model counts as scored it must be stored, whatever interrupts.
	return r.save(context.WithoutCancel(ctx), best, cer)
}
