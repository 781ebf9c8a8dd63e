package index

import (
	"context"
	"maps"
	"slices"

	"github.com/codeindex-go/indexer/retrieve"
)

// catchUp puts into a view's overrides what its index lacks.
func (v *view) catchUp(ctx context.Context) {
	l := v.lag
	if l.syncing || l.long {
		v.room = smallAllowance()
		defer func() { v.room = fullAllowance() }() // for the hits
	}
	if l.whole && !l.long {
		v.refresh(ctx, nil, false)
	} else if len(l.paths) > 0 {
		v.refresh(ctx, l.paths, false)
	}
	if l.long && l.rules { // an exclusion does not wait its turn
		v.room = allowance{}
		v.refresh(ctx, nil, false)
		v.unread = nil
	}
}

// refresh reads into a view's overrides the changed files among paths, or with nil of the whole tree. It returns their paths.
func (v *view) refresh(ctx context.Context, paths []string, distrust bool) []string {
	rules, err := v.ix.loadRules()
	if err != nil {
		return nil // a changed hit is then left out, with a warning
	}
	found, err := findUnsynced(ctx, rules, v.published.Manifest, paths, distrust, v.overrides, &v.room)
	if err != nil {
		return nil
	}
	maps.Copy(v.overrides, found.texts)
	if v.walked = v.walked || paths == nil; paths == nil || len(v.unread) == 0 {
		v.unread = found.unread
	}
	return slices.Collect(maps.Keys(found.texts))
}

func (r *reading) noteStale(root, path string) {
	for _, v := range r.views {
		if v.ix.root == root {
			v.stale = append(v.stale, path)
		}
	}
}

// isMiss reports whether a query found nothing that it asked for.
func isMiss(found retrieve.Retrieved) bool { return len(found.Candidates) == 0 }

// untilFresh runs find, and again with the present text of the files that it
// met changed, or after a miss of those that a watcher has not heard of. Changed
// files that it still meets then are left out, with a warning.
func (r *reading) untilFresh(ctx context.Context, find func() (retrieve.Retrieved, error)) (retrieve.Retrieved, error) {
	const rounds = 4
	for round := 1; ; round++ {
		found, err := find()
		if err != nil {
			return found, err
		}
		again := false
		for _, v := range r.views {
			if round < rounds && v.lookAgain(ctx, round, isMiss(found)) {
				if err := r.overlay(ctx, v); err != nil {
					return found, err
				}
				again = true
			}
			v.stale = nil
		}
		if !again {
			found.Warnings = slices.Concat(r.warnings, r.unreadWarnings(), found.Warnings)
			return found, nil
		}
	}
}

// lookAgain reports whether it added to a view's overrides.
func (v *view) lookAgain(ctx context.Context, round int, miss bool) bool {
	var changed []string
	w, mayWalk := v.ix.watcher.Load(), !v.walked && !v.lag.long
	if len(v.stale) > 0 {
		changed = v.refresh(ctx, v.stale, true)
		if round > 1 && mayWalk { // so many have changed that more rounds would only meet more
			changed = append(changed, v.refresh(ctx, nil, false)...)
		}
	} else if miss && mayWalk && w != nil && w.reliesOnEvents() {
		w.missWalks.run(func() { changed = v.refresh(ctx, nil, false) })
	}
	if w != nil && !v.lag.long {
		for _, path := range slices.Concat(changed, v.unread) { // it may not have heard of them
			w.backlog.mark(path)
		}
	}
	return len(changed) > 0
}

func (r *reading) unreadWarnings() (warnings []string) {
	for _, v := range r.views {
		if len(v.unread) > 0 {
			warnings = append(warnings, unreadWarning(v.ix.root, v.unread))
		}
	}
	return warnings
}
