// Package progress tells the user what is going on, through log records and progress bars on stderr.
package progress

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// terminal is where bars are drawn, or nil if progress goes to the log.
var terminal io.Writer

// Setup sends the default logger's records to w: as lines for people, or as JSON.
// Bars are drawn only for people, and only if w is a terminal.
func Setup(w io.Writer, json bool) {
	terminal = nil
	if json {
		slog.SetDefault(slog.New(slog.NewJSONHandler(w, nil)))
		return
	}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		terminal = w
	}
	slog.SetDefault(slog.New(&handler{out: w, mutex: &sync.Mutex{}}))
}

// handler writes a record as its message and its key=value pairs, with no time.
type handler struct {
	out   io.Writer
	mutex *sync.Mutex
	attrs []slog.Attr
}

func (h *handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (h *handler) WithGroup(string) slog.Handler { return h }

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &handler{h.out, h.mutex, slices.Concat(h.attrs, attrs)}
}

func (h *handler) Handle(_ context.Context, r slog.Record) error {
	var line strings.Builder
	if terminal != nil {
		line.WriteString("\r\x1b[K") // over any bar, which draws itself again
	}
	line.WriteString(map[slog.Level]string{slog.LevelWarn: "warning: ", slog.LevelError: "akhar: "}[r.Level] + r.Message)
	r.AddAttrs(h.attrs...)
	for attr := range r.Attrs {
		value := attr.Value.String()
		if strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || r == '"' || unicode.IsControl(r) }) {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&line, "  %s=%s", attr.Key, value)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	_, err := fmt.Fprintln(h.out, line.String())
	return err
}
