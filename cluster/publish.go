package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/publish"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/export"
	"github.com/codeindex-go/indexer/retrieve"
)

// Exporter is what can be published: an *index.Index that has been synced.
type Exporter interface {
	Export(ctx context.Context, use func(context.Context, export.Version) error) error
}

// Label says what a version is.
type Label struct {
	Name   string // of the repository
	Commit string // may be empty
	// Uncommitted holds the paths that differ from Commit. Hits in them name no
	// commit, and if there are over a hundred, no hit does.
	Uncommitted []string
}

// The limits of a label keep a head small: a search of all repositories reads every one.
const (
	longestName     = 255
	mostUncommitted = 100
)

// Validate returns an error that matches [retrieve.ErrInvalid] if the label cannot be used.
func (l Label) Validate() error {
	for _, text := range []string{l.Name, l.Commit} {
		if l.Name == "" || len(text) > longestName || !utf8.ValidString(text) || strings.TrimSpace(text) != text ||
			strings.ContainsFunc(text, unicode.IsControl) || strings.Contains(text, "://") {
			return fmt.Errorf(`%w: a repository's name and commit are up to %d bytes of plain text, and no URL; write a name like "github.com/acme/api"`,
				retrieve.ErrInvalid, longestName)
		}
	}
	return nil
}

// Stats is what a publish did, and what the cluster then had.
type Stats struct {
	Name       string `json:"name"`
	Commit     string `json:"commit"`
	Generation int64  `json:"generation"`
	MerkleRoot string `json:"merkle_root"`
	Model      string `json:"model"`
	Files      int    `json:"files"`
	Fragments  int    `json:"fragments"`

	// These count files.
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
	// These count documents other than the head: new ones, those marked as replaced, and old ones deleted.
	Written   int `json:"written"`
	Retired   int `json:"retired"`
	Collected int `json:"collected"`

	// Superseded says that a publisher that began later finished first, and its version stands.
	Superseded bool     `json:"superseded"`
	Warnings   []string `json:"warnings"`
}

// Publish makes an index's latest version the repository's, by sending what
// differs, source text included, with secrets masked. If it fails or is killed,
// the old version stays whole.
// Afterwards it collects in that repository, as [Cluster.Collect] does in all.
func (c *Cluster) Publish(ctx context.Context, from Exporter, label Label) (Stats, error) {
	if err := label.Validate(); err != nil {
		return Stats{}, err
	}
	job := publish.Job{Store: c.writer, Layout: c.layout, Name: label.Name, Commit: label.Commit, Progress: func(done, total int) {
		c.report(label.Name, retrieve.Progress{Phase: retrieve.Publishing, Done: int64(done), Total: int64(total), Fraction: float64(done) / float64(total)})
	}}
	defer c.report(label.Name, retrieve.Progress{Phase: retrieve.Done})
	warnings := []string{}
	switch n := len(label.Uncommitted); {
	case label.Commit == "" || n == 0:
	case n > mostUncommitted:
		job.Commit, warnings = "", append(warnings, fmt.Sprintf("%d files differ from the commit, so no hit will name it; publish a clean checkout", n))
	default:
		warnings = append(warnings, fmt.Sprintf("hits will name no commit in the files that differ from it: %d, such as %s", n, label.Uncommitted[0]))
		for _, path := range slices.Sorted(slices.Values(label.Uncommitted)) {
			job.Uncommitted = append(job.Uncommitted, schema.Escape(path))
		}
	}
	var done publish.Outcome
	if err := from.Export(ctx, func(ctx context.Context, version export.Version) (err error) {
		if job.Version = version; version.Tree.Len() == 0 {
			return errors.New("no file is indexed, so there is nothing to publish; `indexer status --skipped` says why, and `indexer forget NAME --remote URL` removes a repository")
		}
		done, err = job.Run(ctx)
		return err
	}); err != nil {
		return Stats{}, err
	}

	head := done.Head
	if done.Superseded {
		warnings = append(warnings, "a publisher that began later has finished first, so its version stands and this one is dropped")
	} else if head.Unembedded > 0 && head.Model.ID != "" {
		warnings = append(warnings, fmt.Sprintf("%d of %d fragments have no vectors of %s; the next publish with that model adds them", head.Unembedded, head.Rows, head.Model.Name))
	}
	grace := c.grace
	if done.Remasked {
		grace = 0 // the replaced documents may hold secrets, and the next collection may be far off
	}
	collected, err := publish.Collect(ctx, c.writer, head, grace)
	if err != nil {
		warnings = append(warnings, fmt.Sprintf("the version is published, but old documents are left for the next publish or `indexer collect`: %v", err))
	}
	return Stats{
		Name: head.Name, Commit: head.Commit, Generation: head.Generation, MerkleRoot: head.MerkleRoot, Model: head.Model.Name, Files: head.Files, Fragments: head.Rows,
		Added: done.Added, Changed: done.Changed, Removed: done.Removed, Written: done.Written, Retired: done.Retired, Collected: collected,
		Superseded: done.Superseded, Warnings: warnings,
	}, nil
}

// Remove takes the repository with exactly this name out of the cluster, and returns how many documents it had.
// Readers lose all of it at once. Should Remove then fail, [Cluster.Collect] deletes the rest.
func (c *Cluster) Remove(ctx context.Context, name string) (deleted int, err error) {
	if deleted, err = publish.Remove(ctx, c.writer, name); errors.Is(err, heads.ErrGone) {
		err = fmt.Errorf("%w: no repository %q is published at %s; give its whole name, as `indexer status --remote URL` lists it", retrieve.ErrInvalid, name, c)
	}
	return deleted, err
}

// Collect deletes, in all repositories, the documents that no reader needs: those
// of replaced versions past their grace, and those that failed publishers and
// removals left. It returns their number. Publishers and readers may run meanwhile.
func (c *Cluster) Collect(ctx context.Context) (deleted int, err error) {
	return publish.CollectAll(ctx, c.writer, c.grace)
}
