package events

import (
	"maps"
	"time"
)

// A file may be synced hotBurst times in a row, and then once in a pause that
// grows with its size, as the cost of a sync does.
const (
	hotBurst       = 5
	shortestPause  = 2 * time.Second
	longestPause   = 2 * time.Minute
	bytesPerSecond = 16 << 10 // of pause
)

// Hot knows the files that change all the time, such as logs. The zero value knows none.
type Hot struct {
	files map[string]heat
	swept time.Time
}

type heat struct {
	pause  time.Duration
	cooled time.Time // when its syncs so far have all had their pause
}

// Synced counts a sync of a file.
func (h *Hot) Synced(path string, size int64, now time.Time) {
	if h.files == nil {
		h.files = map[string]heat{}
	}
	if now.Sub(h.swept) > shortestPause {
		maps.DeleteFunc(h.files, func(_ string, file heat) bool { return file.cooled.Before(now) })
		h.swept = now
	}
	file := h.files[path]
	if file.cooled.Before(now) {
		file.cooled = now
	}
	file.pause = min(shortestPause+time.Duration(size/bytesPerSecond)*time.Second, longestPause)
	if file.cooled = file.cooled.Add(file.pause); file.cooled.Sub(now) > hotBurst*file.pause {
		file.cooled = now.Add(hotBurst * file.pause)
	}
	h.files[path] = file
}

// Next returns the earliest time for a file's next sync. It is in the past unless the file is hot.
func (h *Hot) Next(path string) time.Time {
	file := h.files[path]
	return file.cooled.Add(-(hotBurst - 1) * file.pause)
}
