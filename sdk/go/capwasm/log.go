package capwasm

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"

	"capwasm.example/sdk/internal/host"
)

func init() {
	if runtime.GOOS == "wasip1" {
		slog.SetDefault(slog.New(logHandler{}))
	}
}

// Event records a Kubernetes Event on the pass's object. The reason is one CamelCase word.
func Event(reason, format string, args ...any) {
	host.Event(false, reason, fmt.Sprintf(format, args...))
}

// Warn records an error as a Warning Event on the pass's object, for a pass that goes on all the same.
func Warn(err error) { host.Event(true, stopFor(err).Reason, err.Error()) }

// Mask hides a text in logs, events and conditions for the rest of the pass. The host does so by itself for the values
// of Secrets and of the cache, for bootstrap data and for authorization headers.
func Mask(secret string) { host.Mask(secret) }

// logHandler leaves it to the host which levels are shown.
type logHandler struct {
	group  string
	fields []host.Pair
}

func (logHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	for attribute := range record.Attrs {
		h = h.with(attribute)
	}
	level := host.Debug
	for _, threshold := range []slog.Level{slog.LevelInfo, slog.LevelWarn, slog.LevelError} {
		if record.Level >= threshold {
			level++
		}
	}
	host.Log(level, record.Message, h.fields)
	return nil
}

func (h logHandler) WithAttrs(attributes []slog.Attr) slog.Handler {
	for _, attribute := range attributes {
		h = h.with(attribute)
	}
	return h
}

func (h logHandler) WithGroup(name string) slog.Handler {
	if name != "" {
		h.group += name + "."
	}
	return h
}

func (h logHandler) with(attribute slog.Attr) logHandler {
	if value := attribute.Value.Resolve(); value.Kind() == slog.KindGroup {
		h.fields = h.WithGroup(attribute.Key).WithAttrs(value.Group()).(logHandler).fields
	} else if attribute.Key != "" {
		h.fields = append(slices.Clip(h.fields), host.Pair{h.group + attribute.Key, value.String()})
	}
	return h
}
