package walk

import "time"

const (
	// clockTick is how far a file's timestamp may trail the clock: kernels
	// stamp files with the time of their last timer interrupt.
	clockTick = 20 * time.Millisecond
	// coarseStep is the resolution of FAT, the worst among the file systems
	// that keep whole seconds.
	coarseStep = 2 * time.Second
)

// Racy reports whether a later edit could leave the file with the same Stat,
// because it would fall in the same timestamp tick. readAt is the clock just
// before the file was stat-ed and read. A racy file must be hashed again at the
// next sync, as in git.
func (s Stat) Racy(readAt time.Time) bool {
	if s.ChangeTime == 0 {
		return recent(s.ModTime, readAt)
	}
	// Every edit moves ChangeTime, so a ModTime set in the future is harmless.
	// One in the present counts: some FAT drivers give the time of creation as
	// ChangeTime.
	future := time.Unix(0, s.ModTime).After(readAt.Add(coarseStep))
	return recent(s.ChangeTime, readAt) || !future && recent(s.ModTime, readAt)
}

// recent reports whether a write at or after now could be given this stamp.
func recent(stamp int64, now time.Time) bool {
	window := clockTick
	if stamp%int64(time.Second) == 0 {
		window += coarseStep
	}
	return !now.After(time.Unix(0, stamp).Add(window))
}
