package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"
)

// staleBeats is the number of renewals that a holder may miss before it counts as dead.
const staleBeats = 4

// lease is a lock for a store that cannot tell when a process dies. Its holder rewrites an object
// on every beat, and others watch the object for change, so no two clocks need agree.
type lease struct {
	store Store
	beat  time.Duration
	owner string
	count int
}

func takeLease(ctx context.Context, s Store, beat time.Duration) (context.Context, func(), error) {
	l := &lease{store: s, beat: beat, owner: rand.Text()}
	err := s.Create(ctx, lockKey, bytes.NewReader(l.next()))
	if errors.Is(err, fs.ErrExist) {
		err = l.takeOver(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	held, lose := context.WithCancelCause(ctx)
	// The lease outlives ctx, to cover the last checkpoint after an interrupt.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		lose(l.renew(renewing))
	}()
	return held, func() {
		stop()
		<-stopped
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), beat)
		defer cancel()
		if l.check(ctx) == nil {
			_ = s.Delete(ctx, lockKey) // if it stays, it goes stale
		}
	}, nil
}

func (l *lease) next() []byte {
	l.count++
	return fmt.Appendf(nil, "%s %d\n", l.owner, l.count)
}

func (l *lease) locked() error { return fmt.Errorf("%s: %w", l.store.URL(), ErrLocked) }

func (l *lease) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(l.beat):
		return nil
	}
}

// read returns the lock's content, which is empty if nobody holds it.
func (l *lease) read(ctx context.Context) ([]byte, error) {
	content, err := l.store.Get(ctx, lockKey)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// check returns ErrLocked if another process holds the lock.
func (l *lease) check(ctx context.Context) error {
	content, err := l.read(ctx)
	if err == nil && len(content) > 0 && !bytes.HasPrefix(content, []byte(l.owner)) {
		return l.locked()
	}
	return err
}

// takeOver claims a lock whose holder has stopped renewing it.
func (l *lease) takeOver(ctx context.Context) error {
	slog.Info("checking whether the lock's holder is alive", "store", l.store.URL(), "wait", (staleBeats+1)*l.beat)
	var first []byte
	for beats := 0; ; beats++ {
		content, err := l.read(ctx)
		if err != nil {
			return err
		}
		if first == nil {
			first = content
		}
		if len(content) > 0 && !bytes.Equal(content, first) {
			return l.locked()
		}
		if len(content) == 0 || beats == staleBeats {
			break
		}
		if err := l.wait(ctx); err != nil {
			return err
		}
	}
	// Of several that take over at once, the last to write wins.
	if err := errors.Join(PutBytes(ctx, l.store, lockKey, l.next()), l.wait(ctx)); err != nil {
		return err
	}
	return l.check(ctx)
}

// renew returns when ctx ends or another process has taken the lock. It outlasts a failing store.
func (l *lease) renew(ctx context.Context) error {
	for l.wait(ctx) == nil {
		if err := l.check(ctx); errors.Is(err, ErrLocked) {
			return err
		} else if err == nil {
			_ = PutBytes(ctx, l.store, lockKey, l.next()) // the next beat tries again
		}
	}
	return ctx.Err()
}
