package walk_test

import (
	"testing"
	"time"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

func TestRacy(t *testing.T) {
	readAt := time.Unix(1_700_000_000, 500_000_123)
	ago := func(d time.Duration) int64 { return readAt.Add(-d).UnixNano() }
	second := func(back int64) int64 { return (readAt.Unix() - back) * 1e9 }
	const ms, hour = time.Millisecond, time.Hour

	for _, tt := range []struct {
		name        string
		mod, change int64
		want        bool
	}{
		{"old", ago(hour), ago(hour), false},
		{"written in this tick", ago(15 * ms), ago(15 * ms), true},
		{"written a few ticks ago", ago(50 * ms), ago(50 * ms), false},
		{"written while being read", ago(-ms), ago(-ms), true},
		{"just copied with its old ModTime", ago(hour), ago(ms), true},
		{"future ModTime", ago(-hour), ago(hour), false},
		{"future ModTime, no ChangeTime", ago(-hour), 0, true},
		{"file server's clock is ahead", ago(-hour), ago(-hour), true},
		{"fresh, no ChangeTime", ago(ms), 0, true},
		{"old, no ChangeTime", ago(hour), 0, false},
		{"ChangeTime is the time of creation", second(1), second(3600), true},
		{"whole seconds, fresh", second(1), second(1), true},
		{"whole seconds, old", second(3), second(3), false},
		{"ModTime at the epoch", 0, ago(hour), false},
	} {
		if got := (walk.Stat{ModTime: tt.mod, ChangeTime: tt.change}).Racy(readAt); got != tt.want {
			t.Errorf("%s: Racy = %v, want %v", tt.name, got, tt.want)
		}
	}
}
