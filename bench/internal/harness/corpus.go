package harness

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/settings"
)

// File is a file that the indexer takes in.
type File struct {
	Path     string // from the root, with slashes
	Language string
	Size     int64
}

// In returns the file's path in the tree at root.
func (f File) In(root string) string { return filepath.Join(root, filepath.FromSlash(f.Path)) }

// Text returns the file's text in the tree at root, as the indexer decodes it.
func (f File) Text(root string) ([]byte, error) {
	raw, err := os.ReadFile(f.In(root))
	src, _ := text.Source(f.Path, raw, 1<<40)
	return src, err
}

// List returns the files of root that the indexer takes in, in order of path.
func List(ctx context.Context, root string) ([]File, error) {
	config, _, err := settings.Load(root)
	if err != nil {
		return nil, err
	}
	walker, err := walk.New(root, walk.Options{Ignore: config.Ignore, RepoIgnore: config.RepoIgnore, EnvIgnore: config.EnvIgnore})
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var files []File
	err = walker.Walk(ctx, func(batch []walk.Entry) error {
		for _, entry := range batch {
			if entry.Skip != "" || entry.Stat.Size > text.ReadLimit(entry.Path, config.MaxFileSize) {
				continue
			}
			file := File{Path: entry.Path, Size: entry.Stat.Size}
			raw, err := os.ReadFile(file.In(root))
			if src, skip := text.Source(file.Path, raw, config.MaxFileSize); err == nil && skip == "" {
				file.Language = chunker.Detect(file.Path, src)
				mu.Lock()
				files = append(files, file)
				mu.Unlock()
			}
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no file to index; `indexer status --skipped` says why", root)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

// Size sums the files' sizes.
func Size(files []File) (size int64) {
	for _, file := range files {
		size += file.Size
	}
	return size
}

// Sample returns at most n files in a seeded order. A smaller sample is the start of a larger one.
func Sample(files []File, n int, seed uint64) []File {
	files = slices.Clone(files)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	return files[:min(n, len(files))]
}

// Workers is how many goroutines Parallel uses.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Parallel calls do for each i below n on all cores, until one call fails.
func Parallel(ctx context.Context, n int, do func(worker, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range Workers() {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := do(worker, i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// Copy copies files from one tree to another.
func Copy(ctx context.Context, from, to string, files []File) error {
	err := Parallel(ctx, len(files), func(_, i int) error { return copyFile(files[i].In(from), files[i].In(to)) })
	if Size(files) > 64<<20 {
		flushDisks() // or writing the copy back would be charged to the first thing measured
	}
	return err
}

// Link is Copy by hard links, where they work. Change such files only with [Bench.Save].
func Link(ctx context.Context, from, to string, files []File) error {
	return Parallel(ctx, len(files), func(_, i int) error {
		source, target := files[i].In(from), files[i].In(to)
		if os.MkdirAll(filepath.Dir(target), 0o755) == nil && os.Link(source, target) == nil {
			return nil
		}
		return copyFile(source, target)
	})
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return write(to, data)
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// Git is a git command in root, free of the user's settings and of any enclosing repository.
func Git(root string, args ...string) Program {
	return Program{
		Args: append([]string{"git", "-C", root, "--git-dir=.git", "--work-tree=.", "-c", "user.name=bench", "-c", "user.email=bench@localhost"}, args...),
		Env:  []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_INDEX_FILE=.git/index"},
	}
}

// Commit makes root a git repository that tracks files. It stores no blobs, which `git status` does not read.
func Commit(ctx context.Context, root string, files []File) error {
	var paths strings.Builder
	for _, file := range files {
		paths.WriteString(file.Path + "\x00")
	}
	var last string // the previous step's output
	for _, args := range [][]string{
		{"init", "--quiet"},
		{"update-index", "--add", "--info-only", "-z", "--stdin"},
		{"write-tree", "--missing-ok"},
		{"commit-tree", "-m", "corpus"},
		{"update-ref", "HEAD"},
	} {
		if last != "" {
			args = append(args, last)
		}
		program := Git(root, args...)
		program.Stdin = paths.String()
		out, _, err := Run(ctx, program)
		if err != nil {
			return err
		}
		last = strings.TrimSpace(string(out))
	}
	return nil
}

// DiskBytes sums the sizes of the files below dir. Files may vanish meanwhile.
func DiskBytes(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// IndexBytes is the size of a data directory without its models.
func IndexBytes(home string) int64 { return DiskBytes(home) - DiskBytes(filepath.Join(home, "models")) }

// Resolve makes path absolute, and follows links.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Inside reports whether path, which need not exist, is the resolved directory root or lies below it.
func Inside(path, root string) bool {
	resolved, err := Resolve(path)
	if err != nil {
		return filepath.Dir(path) != path && Inside(filepath.Dir(path), root)
	}
	rel, err := filepath.Rel(root, resolved)
	return err == nil && filepath.IsLocal(rel)
}
