package walk

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// A task is a directory to read, with the scope that its parent gave it.
type task struct {
	dir   string
	scope scope
}

// A child is one name in a directory.
type child struct {
	path string
	kind fs.FileMode // type bits only
}

// queue hands out tasks, newest first, which keeps it as small as the tree is
// deep and wide rather than large.
type queue struct {
	mu      sync.Mutex
	changed sync.Cond
	tasks   []task
	running int
	err     error
}

// take waits for a task; ok is false once the walk is over.
func (q *queue) take() (t task, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.tasks) == 0 && q.running > 0 && q.err == nil {
		q.changed.Wait()
	}
	if len(q.tasks) == 0 || q.err != nil {
		return task{}, false
	}
	t, q.tasks = q.tasks[len(q.tasks)-1], q.tasks[:len(q.tasks)-1]
	q.running++
	return t, true
}

func (q *queue) finish(found []task, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tasks = append(q.tasks, found...)
	q.running--
	if q.err == nil {
		q.err = err
	}
	if len(found) > 0 || q.running == 0 || err != nil {
		q.changed.Broadcast()
	}
}

// run walks the directories of tasks and all below them.
func (p *pass) run(ctx context.Context, tasks []task, visit func([]Entry) error) error {
	q := &queue{tasks: tasks}
	q.changed.L = &q.mu
	var workers sync.WaitGroup
	for range p.walker.opts.Workers {
		workers.Go(func() {
			w := worker{pass: p}
			for t, ok := q.take(); ok; t, ok = q.take() {
				w.batch, w.found = w.batch[:0], w.found[:0]
				err := ctx.Err()
				if err == nil {
					err = w.readDirectory(t)
				}
				if err == nil {
					err = w.deliver(visit)
				}
				q.finish(w.found, err)
			}
		})
	}
	workers.Wait()
	if q.err != nil {
		return q.err
	}
	// A root that went away meanwhile would pass for a tree that lost its files.
	_, err := resolveRoot(p.walker.root)
	return err
}

// A worker holds the buffers that one goroutine reuses between directories.
type worker struct {
	pass   *pass
	lister lister
	batch  []Entry
	found  []task
}

func (w *worker) deliver(visit func([]Entry) error) error {
	if err := w.pass.failed(); err != nil || len(w.batch) == 0 {
		return err
	}
	return visit(w.batch)
}

func (w *worker) readDirectory(t task) error {
	if enterDir := w.pass.walker.opts.EnterDir; enterDir != nil {
		enterDir(t.dir)
	}
	dir, err := w.pass.open(&t.scope, t.dir)
	if err != nil {
		return w.unreadable(t.dir, true, err)
	}
	defer dir.close()
	prefix := dirPrefix(t.dir)
	children, err := w.lister.list(dir, prefix)
	if err != nil {
		return w.unreadable(t.dir, true, err)
	}
	var found marks
	for _, c := range children {
		found |= markOf(c.path[len(prefix):])
	}
	if skip := w.pass.enter(&t.scope, t.dir, found); skip != "" {
		w.batch = append(w.batch, Entry{Path: t.dir, Dir: true, Skip: skip})
		return nil
	}
	slices.SortFunc(children, func(a, b child) int { return strings.Compare(a.path[len(prefix):], b.path[len(prefix):]) })
	for _, c := range children {
		if err := w.add(dir, &t.scope, c, c.path[len(prefix):]); err != nil {
			return err
		}
	}
	return nil
}

// add judges one child, and makes it an entry or a task.
func (w *worker) add(dir directory, s *scope, c child, name string) error {
	if name == ".git" {
		return nil
	}
	entry := Entry{Path: c.path}
	switch {
	case c.kind.IsDir():
		inner, skip := w.pass.judgeDir(s, c.path, name)
		if skip == "" {
			w.found = append(w.found, task{c.path, inner})
			return nil
		}
		entry.Dir, entry.Skip = true, skip
	case c.kind&fs.ModeSymlink != 0:
		var inner scope
		if entry, inner = w.pass.judgeLink(s, c.path, name); entry.Dir && entry.Skip == "" {
			w.found = append(w.found, task{c.path, inner})
			return nil
		}
	case kindReason(c.kind) != "":
		entry.Skip = kindReason(c.kind)
	default:
		if entry.Skip = s.judgeFile(c.path, name); entry.Skip != "" {
			break
		}
		stat, kind, err := dir.lstat(name)
		if err != nil {
			return w.unreadable(c.path, false, err)
		}
		if kind != c.kind { // replaced since it was listed
			return w.add(dir, s, child{c.path, kind}, name)
		}
		entry.Stat = stat
	}
	w.batch = append(w.batch, entry)
	return nil
}

func (p *pass) judgeDir(s *scope, path, name string) (scope, string) {
	if p.excluded[path] || s.link != nil && p.excluded[s.link.realPath(path)] {
		return scope{}, skipExcluded
	}
	return s.judgeDir(path, name)
}

// open opens dir, whose scope is s.
func (p *pass) open(s *scope, dir string) (directory, error) {
	if s.link != nil && s.link.path == dir {
		return openDirectory(s.link.target)
	}
	return openDirectory(p.abs(dir))
}

// unreadable reports path as left out, unless it is gone or err is fatal.
func (w *worker) unreadable(path string, isDir bool, err error) error {
	switch {
	case isExhaustion(err):
		return exhaustionError(w.pass.abs(path), err)
	case path == "":
		return rootError(w.pass.walker.root, err)
	case !isGone(err):
		w.batch = append(w.batch, Entry{Path: path, Dir: isDir, Skip: unreadableReason(err)})
	}
	return nil
}

func unreadableReason(err error) string { return "unreadable: " + cause(err).Error() }

// kindReason says why something that is no directory or link cannot be read as a file.
// Windows calls a file that is synced to a cloud irregular; it reads as any other.
func kindReason(kind fs.FileMode) string {
	switch {
	case kind&fs.ModeNamedPipe != 0:
		return "named pipe"
	case kind&fs.ModeSocket != 0:
		return "socket"
	case kind&fs.ModeDevice != 0:
		return "device"
	}
	return ""
}
