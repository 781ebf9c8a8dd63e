package pool

// These are all the locks of a data directory, as docs/format.md lists them. Each
// is an advisory lock on a file in locks/, and dies with its process. Queries take none.
//
// Those that are waited for are taken in this order:
//
//  1. embed-MODEL, alone, while that model's journal is open.
//  2. ROOT, a root's ID, alone, by its one writer. Goroutines first take turns in memory.
//  3. pool, shared, while segments are written or collected. Only the first release takes it alone.
//  4. vectors, alone, while a sidecar is rewritten with more rows.
const (
	journalLock = "embed-"
	poolLock    = "pool"
	vectorsLock = "vectors"
)

// The others are held alone only for a moment, or are never waited for, and so need no order.
const (
	// ModelLock is held by one of those who load a model, and tells who is suspended in a download.
	ModelLock = "model"

	// These follow a root's ID. They are shared by those who watch it, who
	// poll it, and who embed for it, so that any process's status can tell.
	WatchLock = ".watch"
	PollLock  = ".poll"
	FillLock  = ".fill"

	usesInfix = ".uses-"
	// pinPrefix and a segment's ID are shared by its writers, and held alone by collection to delete it.
	pinPrefix = "pin-"
	// noteSuffix follows a lock that is held alone. Its holder shares it, to show that its note is not a dead process's.
	noteSuffix = ".holder"
)

// UsesLock follows a root's ID. A fill or a watcher shares it, to keep a model's vectors from collection.
func UsesLock(model string) string { return usesInfix + model }
