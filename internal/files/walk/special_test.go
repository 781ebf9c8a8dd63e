//go:build linux || darwin

package walk_test

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

func TestLinksPipesAndSockets(t *testing.T) {
	root := newTree(t, files{"real/a": "", "rules": "a\n"})
	t.Chdir(root) // a socket's path must be short
	for link, target := range map[string]string{"loop": ".", "dangling": "nowhere", "dir": "real", "real/.gitignore": "../rules"} {
		must(t, os.Symlink(target, link))
	}
	must(t, syscall.Mkfifo(".gitignore", 0o644))
	listener, err := net.Listen("unix", "socket")
	must(t, err)
	defer listener.Close()

	w := newWalker(t, root, walk.Options{})
	expect(t, w, map[string]string{
		"real/a": `ignored by "a" (real/.gitignore:1)`, "rules": "", "dangling": "broken symbolic link",
		"loop/": walk.SkipLinkedDirInside, "dir/": walk.SkipLinkedDirInside, "real/.gitignore": walk.SkipLinkedFileInside,
		".gitignore": "named pipe", "socket": "socket",
	})
	equal(t, "warnings about the pipe", 1, len(w.Warnings()))
	must(t, os.Remove("real/.gitignore"))
	equal(t, "below a link", entries{}, walkPaths(t, w, "dir/a", "loop/real/a"))
	equal(t, "a link as the root", []string{"a"}, walkAll(t, newWalker(t, "dir", walk.Options{})).indexed())
}

// rerunUnprivileged runs the test again as nobody, since root can read anything.
func rerunUnprivileged(t *testing.T) {
	const nobody = 65534
	self, err := os.Executable()
	must(t, err)
	binary, err := os.ReadFile(self)
	must(t, err)
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chmod(dir, 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "test"), binary, 0o755))
	cmd := exec.Command(filepath.Join(dir, "test"), "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = dir, []string{"TMPDIR=" + dir, "GOCOVERDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("%v\n%s", err, out)
	} else if err != nil {
		t.Skipf("cannot run as another user: %v", err)
	}
}

func TestUnreadableDirectories(t *testing.T) {
	if os.Geteuid() == 0 {
		rerunUnprivileged(t)
		return
	}
	root := newTree(t, files{"a": "", "locked/b": ""})
	chmod := func(dir string, mode fs.FileMode) {
		must(t, os.Chmod(dir, mode))
		t.Cleanup(func() { must(t, os.Chmod(dir, 0o755)) })
	}
	w := newWalker(t, root, walk.Options{})
	chmod(filepath.Join(root, "locked"), 0)
	expect(t, w, map[string]string{"a": "", "locked/": "unreadable: permission denied"})
	for _, mode := range []fs.FileMode{0, 0o400} {
		chmod(root, mode)
		if err := w.Walk(t.Context(), discard); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("root of mode %v: %v", mode, err)
		}
	}
}

func TestRunningOutOfDescriptorsIsAnError(t *testing.T) {
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	w := newWalker(t, newTree(t, files{"a": "", "d/b": ""}), walk.Options{})
	err := w.Walk(t.Context(), func([]walk.Entry) error {
		return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max})
	})
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	if !errors.Is(err, syscall.EMFILE) {
		t.Errorf("Walk: %v", err)
	}
}

func TestAnUnreadableIgnoreFileLeavesOutWhatItCovers(t *testing.T) {
	if os.Geteuid() == 0 {
		rerunUnprivileged(t)
		return
	}
	root := newTree(t, files{"a": "", "tool/.cursorignore": "x", "tool/b": "", "git/.gitignore": "x", "git/c": "", ".indexerignore": "!*\n!tool/**\n!git/c"})
	lock := func(file string) { must(t, os.Chmod(file, 0)) }
	lock(filepath.Join(root, "tool/.cursorignore"))
	lock(filepath.Join(root, "git/.gitignore"))
	w := newWalker(t, root, walk.Options{})
	const git = "unreadable ignore file git/.gitignore: permission denied"
	expect(t, w, map[string]string{"a": "", "tool/": "unreadable ignore file tool/.cursorignore: permission denied", "git/c": git, "git/.gitignore": git})
	equal(t, "warnings", 2, len(w.Warnings()))

	write(t, os.Getenv("HOME"), files{".config/git/ignore": "x"})
	lock(filepath.Join(os.Getenv("HOME"), ".config/git/ignore"))
	equal(t, "files without the global ignore file", []string{}, walkAll(t, w).indexed())
	lock(filepath.Join(os.Getenv("HOME"), ".config"))
	t.Cleanup(func() { must(t, os.Chmod(filepath.Join(os.Getenv("HOME"), ".config"), 0o755)) })
	equal(t, "files with a home that cannot be searched", []string{".indexerignore", "a"}, walkAll(t, w).indexed())

	lock(filepath.Join(root, ".indexerignore"))
	if err := w.Walk(t.Context(), discard); !errors.Is(err, fs.ErrPermission) || w.Allows("a") != err.Error() {
		t.Errorf("Walk: %v; Allows: %q", err, w.Allows("a"))
	}
}
