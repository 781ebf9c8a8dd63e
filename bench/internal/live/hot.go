package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/retrieve"
)

// hotFile measures what a 0.5 MB log that gains ten lines a second costs the daemon.
func (w *watch) hotFile(ctx context.Context, d harness.Daemon) (err error) {
	const name, size, every = "bench-requests.log", 500_000, 100 * time.Millisecond
	log, err := os.OpenFile(filepath.Join(w.Tree, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close(), os.Remove(log.Name()), d.Await(ctx)) }()
	line := func(i int) string {
		return fmt.Sprintf("INFO request %d for /items/%d served in %d ms\n", i, i*7919%10007, i%97)
	}
	var start strings.Builder
	lines := 0
	for ; start.Len() < size; lines++ {
		start.WriteString(line(lines))
	}
	if _, err = log.WriteString(start.String()); err == nil {
		err = d.Await(ctx)
	}
	if err != nil {
		return err
	}
	pid := d.Process.PID()
	cpu := harness.VitalsOf(pid).CPU
	before, err := bytesWritten(pid)
	for began := time.Now(); err == nil && time.Since(began) < w.hot; lines++ {
		_, err = log.WriteString(line(lines))
		err = errors.Join(err, harness.Sleep(ctx, every))
	}
	if err != nil {
		return err
	}
	cpu = harness.VitalsOf(pid).CPU - cpu
	after, err := bytesWritten(pid)
	if err != nil {
		return err
	}
	marker := harness.Marker()
	if _, err := fmt.Fprintln(log, marker); err != nil {
		return err
	}
	result, err := d.Search(ctx, retrieve.Query{Text: marker, Limit: 1})
	if err != nil {
		return err
	}
	if len(result.Fragments) == 0 || !strings.Contains(result.Fragments[0].Content, marker) {
		return fmt.Errorf("the last line of %s was not found; is the file ignored?", name)
	}
	w.Add(harness.Figure("A busy 0.5 MB log, CPU of one core", cpu.Seconds()/w.hot.Seconds(), harness.Share).AtMost(0.02).
		Noting("%.2f s of CPU in %s", cpu.Seconds(), w.hot),
		harness.Figure("A busy 0.5 MB log, written each second", float64(after-before)/w.hot.Seconds(), harness.Bytes).Noting("%d bytes in all", after-before))
	return nil
}

// bytesWritten counts what a process has passed to write calls.
func bytesWritten(pid int) (written int64, err error) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
	if err != nil {
		return 0, fmt.Errorf("it needs Linux's /proc; leave it out of --rows: %w", err)
	}
	var read int64
	_, err = fmt.Sscanf(string(data), "rchar: %d\nwchar: %d", &read, &written)
	return written, err
}
