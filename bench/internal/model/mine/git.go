package mine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// A Repository is a public git repository at one revision.
type Repository struct{ URL, Revision string }

// Name is the repository's owner and name, joined so that they suit a file name.
func (r Repository) Name() string {
	return path.Base(path.Dir(r.URL)) + "+" + strings.TrimSuffix(path.Base(r.URL), ".git")
}

// Clone returns the repository's git directory under dir, and clones it if it is
// absent. Nothing is checked out, so nothing of the repository can run.
func (r Repository) Clone(ctx context.Context, dir string) (string, error) {
	gitDir := filepath.Join(dir, r.Name())
	if _, err := os.Stat(gitDir); errors.Is(err, os.ErrNotExist) {
		partial := gitDir + ".partial"
		if err := os.RemoveAll(partial); err != nil {
			return "", err
		}
		if out, err := exec.CommandContext(ctx, "git", "clone", "--bare", "--quiet", "--", r.URL, partial).CombinedOutput(); err != nil {
			return "", fmt.Errorf("git clone %s: %w: %s", r.URL, err, out)
		}
		if err := os.Rename(partial, gitDir); err != nil {
			return "", err
		}
	}
	if _, err := git(ctx, gitDir, "", "cat-file", "-e", r.Revision+"^{commit}"); err != nil {
		return "", fmt.Errorf("%s lacks the revision %s; fetch it there: %w", gitDir, r.Revision, err)
	}
	return gitDir, nil
}

func gitCommand(ctx context.Context, gitDir, input string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--git-dir", gitDir}, args...)...)
	// The user's settings must not change what is mined.
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

func git(ctx context.Context, gitDir, input string, args ...string) (string, error) {
	cmd := gitCommand(ctx, gitDir, input, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

// maxFileSize leaves out what is mostly generated or data.
const maxFileSize = 400 << 10

// readBlobs calls use with each blob in order, or with nil for one that is
// missing or too large.
func readBlobs(ctx context.Context, gitDir string, ids []string, use func(i int, data []byte)) error {
	if len(ids) == 0 {
		return nil
	}
	cmd := gitCommand(ctx, gitDir, strings.Join(ids, "\n")+"\n", "cat-file", "--batch", "--buffer")
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	out := bufio.NewReaderSize(pipe, 1<<16)
	for i := 0; i < len(ids) && err == nil; i++ {
		var data []byte
		if data, err = readBlob(out); err == nil {
			use(i, data)
		}
	}
	pipe.Close()
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	return nil
}

func readBlob(out *bufio.Reader) ([]byte, error) {
	header, err := out.ReadString('\n')
	fields := strings.Fields(header)
	if err != nil || len(fields) != 3 { // A missing object has two.
		return nil, err
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return nil, err
	}
	if size > maxFileSize {
		_, err = out.Discard(size + 1)
		return nil, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(out, data)
	return data[:size], err
}
