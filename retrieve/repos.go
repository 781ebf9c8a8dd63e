package retrieve

import (
	"context"
	"time"
)

// Lister lists the repositories that a searcher knows.
type Lister interface {
	Repos(ctx context.Context) ([]Repo, error)
}

// State is how far a repository's index is.
type State string

// The states.
const (
	NeverSynced State = "never_synced"
	Syncing     State = "syncing"
	Incomplete  State = "incomplete" // a sync was interrupted; the next one resumes
	Ready       State = "ready"
	Failed      State = "failed" // see Repo.Error; the last good version still answers
)

// Repo is the status of one index.
type Repo struct {
	Root     string    `json:"root"` // in a cluster, the name again
	Name     string    `json:"name"`
	State    State     `json:"state"`
	Error    string    `json:"error,omitempty"`
	Warnings []string  `json:"warnings,omitempty"` // of the latest sync by the process that answers
	Progress *Progress `json:"progress,omitempty"` // while syncing

	MerkleRoot string     `json:"merkle_root"`      // empty until a version can be searched
	Commit     string     `json:"commit,omitempty"` // in a cluster
	Files      int        `json:"files"`
	Fragments  int        `json:"fragments"`
	Vectors    int        `json:"vectors"` // fragments that have one
	Model      string     `json:"model"`
	Bytes      int64      `json:"bytes"` // on disk, with what other roots share
	LastSync   *time.Time `json:"last_sync"`

	Watching bool   `json:"watching"`
	Polling  string `json:"polling,omitempty"` // why the watcher polls, if it does
	// Shared is set by the daemon's client: any program may have added the repository,
	// so an agent's request uses it only if it is the agent's own, or is named.
	Shared bool `json:"-"`

	Skipped      int           `json:"skipped"`
	SkippedFiles []SkippedFile `json:"skipped_files"` // empty unless asked for

	// Fallbacks counts the files that a grammar refused. They are indexed, but cut by patterns, which find fewer symbols.
	Fallbacks     int           `json:"fallbacks,omitempty"`
	FallbackFiles []SkippedFile `json:"fallback_files,omitempty"` // the first 20 by path
}

// SkippedFile is a file that is not indexed, or not parsed. A directory's path ends in a slash.
type SkippedFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Phase is what a sync is doing.
type Phase string

// The phases, with what their progress counts.
const (
	Waiting     Phase = "waiting"     // for another process's sync
	Downloading Phase = "downloading" // bytes of the model
	Scanning    Phase = "scanning"
	Indexing    Phase = "indexing"   // files
	Embedding   Phase = "embedding"  // fragments
	Publishing  Phase = "publishing" // files
	Done        Phase = "done"
)

// Progress is how far a sync is.
type Progress struct {
	Phase Phase `json:"phase"`
	Done  int64 `json:"done"`
	Total int64 `json:"total"` // 0 if unknown
	// Fraction is of the phase's work, from 0 to 1. Files count by their size.
	Fraction float64 `json:"fraction"`
}
