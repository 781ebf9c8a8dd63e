// Package status writes the state of indexes as text.
package status

import (
	"fmt"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
)

// Repos writes the status of each repository.
func Repos(repos []retrieve.Repo, colour bool) string {
	var out strings.Builder
	for i, repo := range repos {
		if i > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(render.Heading.Paint(colour, render.SafeLine(repo.Root)) + "\n")
		row := func(label, format string, args ...any) {
			fmt.Fprintf(&out, "  %-10s %s\n", label, render.SafeLine(fmt.Sprintf(format, args...)))
		}
		row("state", "%s", state(repo))
		if repo.Error != "" {
			row("error", "%s", repo.Error)
		}
		for _, warning := range repo.Warnings {
			row("warning", "%s", warning)
		}
		if repo.MerkleRoot != "" {
			row("files", "%d, and %d left out", repo.Files, repo.Skipped)
			row("fragments", "%d", repo.Fragments)
			row("model", "%s", model(repo))
			row("size", "%s", render.Bytes(repo.Bytes))
			row("root hash", "%s", repo.MerkleRoot)
		}
		if repo.Commit != "" {
			row("commit", "%s", repo.Commit)
		}
		if repo.LastSync != nil {
			row("last sync", "%s", repo.LastSync.Local().Format(time.DateTime))
		}
		switch {
		case repo.Polling != "":
			row("watching", "by polling: %s", repo.Polling)
		case repo.Watching:
			row("watching", "yes")
		}
		for _, file := range repo.FallbackFiles {
			row("no grammar", "%s: %s", file.Path, file.Reason)
		}
		if more := repo.Fallbacks - len(repo.FallbackFiles); more > 0 {
			row("no grammar", "%d more files", more)
		}
		for _, file := range repo.SkippedFiles {
			row("left out", "%s: %s", file.Path, file.Reason)
		}
	}
	return out.String()
}

func state(repo retrieve.Repo) string {
	switch {
	case repo.Progress != nil:
		return fmt.Sprintf("%s (%s)", repo.State, Progress(*repo.Progress))
	case repo.State == retrieve.NeverSynced:
		return "never synced; run `indexer index`, or just search"
	case repo.State == retrieve.Incomplete:
		return "incomplete; the next sync resumes"
	}
	return string(repo.State)
}

func model(repo retrieve.Repo) string {
	switch {
	case repo.Model == "":
		return "none"
	case repo.Vectors < repo.Fragments:
		return fmt.Sprintf("%s (%d fragments have no vector yet)", repo.Model, repo.Fragments-repo.Vectors)
	}
	return repo.Model
}

// Progress says in a few words how far a sync is.
func Progress(p retrieve.Progress) string {
	switch p.Phase {
	case retrieve.Waiting:
		return "waiting for another process's sync"
	case retrieve.Downloading:
		return fmt.Sprintf("downloading the model, %s of %s", render.Bytes(p.Done), render.Bytes(p.Total))
	case retrieve.Indexing:
		return fmt.Sprintf("indexing, %d of %d files", p.Done, p.Total)
	case retrieve.Publishing:
		return fmt.Sprintf("publishing, %d of %d files", p.Done, p.Total)
	case retrieve.Embedding:
		return fmt.Sprintf("embedding, %d of %d fragments", p.Done, p.Total)
	default:
		return string(p.Phase)
	}
}
