package cli

import (
	"context"
	"log/slog"
)

// warningHandler shows the library's logged warnings, such as whom a command waits for, as the command's own.
type warningHandler struct{ app *app }

func (warningHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}

func (h warningHandler) Handle(_ context.Context, record slog.Record) error {
	h.app.warn(record.Message)
	return nil
}

func (h warningHandler) WithAttrs([]slog.Attr) slog.Handler { return h }
func (h warningHandler) WithGroup(string) slog.Handler      { return h }
