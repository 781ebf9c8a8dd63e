package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/chart"
	"github.com/codeindex-go/indexer/bench/internal/cluster"
	"github.com/codeindex-go/indexer/bench/internal/grow"
	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/bench/internal/live"
	"github.com/codeindex-go/indexer/bench/internal/speed"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/internal/testutil/testserver"
)

const tinyFiles = 12

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tinyTree has tinyFiles files to index, and one binary.
func tinyTree(t *testing.T) string {
	root := t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, "queue"), 0o755))
	must(t, os.WriteFile(filepath.Join(root, "blob.dat"), make([]byte, 100), 0o644))
	for i := range tinyFiles {
		src := fmt.Sprintf("package queue\n\n// Send the request again after a pause of %d seconds.\nfunc retryUpload%[1]d(maxTries int) int {\n\treturn maxTries + %[1]d\n}\n", i)
		must(t, os.WriteFile(filepath.Join(root, "queue", fmt.Sprintf("job%d.go", i)), []byte(src), 0o644))
	}
	return root
}

// fingerprint gives each file's content hash and modification time.
func fingerprint(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		must(t, err)
		info, err := entry.Info()
		must(t, err)
		files[path] = fmt.Sprintf("%x %s", sha256.Sum256(data), info.ModTime())
		return nil
	}))
	return files
}

func execute(t *testing.T, command *cobra.Command, args ...string) ([]byte, error) {
	var out bytes.Buffer
	command.SetArgs(args)
	command.SetOut(&out)
	command.SetErr(io.Discard)
	err := command.ExecuteContext(t.Context())
	return out.Bytes(), err
}

func TestSpeedCommands(t *testing.T) {
	root, work, binary := tinyTree(t), t.TempDir(), filepath.Join(t.TempDir(), "indexer.exe")
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/indexer").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	shared := []string{root, "--json", "--work", work, "--indexer", binary, "--model", testmodel.Dir(t), "--query-count", "6"}
	before := fingerprint(t, root)
	t.Setenv("INDEXER_CACHE_LIMIT", "") // the soak sets these two
	t.Setenv("INDEXER_FULL_INTERVAL", "")
	watchRows := "save,busy,full,worktree"
	if runtime.GOOS == "linux" {
		watchRows += ",idle,hot"
	}

	// In this order on one work directory, which each takes over from the one before.
	for _, tt := range []struct {
		command *cobra.Command
		flags   string
		want    map[string]float64
	}{
		{speed.Command(), "--peers none --repeats 2", map[string]float64{
			"Files": tinyFiles, "Fragments": 2 * tinyFiles, "One function edited, fragments embedded": 1,
			"Directory renamed, fragments embedded": 0, "Every file touched, fragments embedded": 0, "Full reindex, fragments embedded": 0,
		}},
		{live.WatchCommand(), "--saves 2 --idle 10ms --hot 200ms --worktree-files 3 --rows " + watchRows, map[string]float64{"Second worktree, files parsed": 3}},
		{live.SoakCommand(), "--duration 1s --pause 30ms", map[string]float64{"Stale results": 0}},
		{speed.DeadlineCommand(), "--deadline 1m", map[string]float64{"Best file in the top 5": 1}},
		{speed.ScaleCommand(), "--sizes 3,12", nil},
		{cluster.Command(), "--shards 1 --crowd 3", map[string]float64{"Small repositories published": 3, "One function edited: documents written": 2}},
	} {
		t.Run(tt.command.Name(), func(t *testing.T) {
			if tt.command.Name() == "cluster" {
				tt.flags += " --remote " + startNode(t)
			}
			out, err := execute(t, tt.command, append(strings.Fields(tt.flags), shared...)...)
			must(t, err)
			var report harness.Report
			must(t, json.Unmarshal(out, &report))
			got := map[string]float64{}
			for _, row := range report.Rows {
				got[row.Measure] = row.Value
			}
			for measure, want := range tt.want {
				if value, ok := got[measure]; !ok || value != want {
					t.Errorf("%s = %v (reported: %v), want %v", measure, value, ok, want)
				}
			}
			if report.Command == "scale" {
				checkScaleChart(t, out)
			}
		})
	}
	if diff := cmp.Diff(before, fingerprint(t, root)); diff != "" {
		t.Errorf("the corpus was changed:\n%s", diff)
	}
}

func startNode(t *testing.T) (url string) {
	if testing.Short() {
		t.Skip("starts OpenSearch")
	}
	node, err := testserver.StartOpenSearch(testserver.NeedOpenSearch(t), 1)
	must(t, err)
	t.Cleanup(node.Close)
	return node.URLs[0]
}

func checkScaleChart(t *testing.T, report []byte) {
	file := filepath.Join(t.TempDir(), "scale.json")
	must(t, os.WriteFile(file, report, 0o644))
	out, err := execute(t, chart.Command(), "scale", file)
	must(t, err)
	var svg struct {
		Paths []struct {
			Data string `xml:"d,attr"`
		} `xml:"g>path"`
	}
	must(t, xml.Unmarshal(out, &svg))
	points := -3 // the legend has one for each measure
	for _, path := range svg.Paths {
		if strings.Contains(path.Data, "A") { // only a point is drawn with arcs
			points++
		}
	}
	if points != 6 {
		t.Errorf("the chart has %d points, want three measures at two sizes", points)
	}
}

func TestSpeedLeavesOtherDirectoriesAlone(t *testing.T) {
	root := tinyTree(t)
	for work, want := range map[string]string{filepath.Join(root, "work"): "inside the corpus", tinyTree(t): "holds something other"} {
		if _, err := execute(t, speed.Command(), root, "--work", work); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--work %s: got %v, want an error with %q", work, err, want)
		}
	}
}

func TestGrowRenamesEachCopyConsistently(t *testing.T) {
	const files = 3*tinyFiles - 1
	out := filepath.Join(t.TempDir(), "grown")
	_, err := execute(t, grow.Command(), tinyTree(t), out, "--files", fmt.Sprint(files))
	must(t, err)
	hashes, parameters := map[string]bool{}, map[string]bool{}
	for path, print := range fingerprint(t, out) {
		src, err := os.ReadFile(path)
		must(t, err)
		_, err = parser.ParseFile(token.NewFileSet(), path, src, 0)
		must(t, err)
		_, rest, _ := strings.Cut(string(src), "return ")
		hashes[strings.Fields(print)[0]], parameters[strings.Fields(rest)[0]] = true, true
	}
	if len(hashes) != files || len(parameters) != 3 {
		t.Errorf("got %d distinct files and the names %v, want %d and one name for each of 3 copies", len(hashes), parameters, files)
	}
}
