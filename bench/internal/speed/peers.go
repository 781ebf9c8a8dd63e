package speed

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/embed"
)

//go:embed time_semble.py
var timeSemble string

// onPath finds a peer's program, or reports that it is missing.
func (r *run) onPath(name string) (string, bool) {
	path, err := exec.LookPath(name)
	if err != nil {
		r.Add(harness.Time(FirstIndex, r.First.Wall).Beside(name, 0).Noting("not on PATH"))
	}
	return path, err == nil
}

func (r *run) capped(env []string, args ...string) harness.Program {
	return harness.Program{Args: args, Env: env, MaxTime: r.peerTime, MaxMemory: r.peerMemory}
}

// overCap turns a peer's running into a cap into a row, and returns any other error.
func (r *run) overCap(row harness.Row, peer string, usage harness.Usage, err error) error {
	if !errors.Is(err, harness.ErrCap) {
		return err
	}
	r.Add(row.Beside(peer, 0).Noting("%v: stopped after %s, at %s", err,
		harness.Seconds.Format(usage.Wall.Seconds()), harness.Bytes.Format(float64(usage.Peak))))
	return nil
}

// buildRows compares a peer's build with ours.
func (r *run) buildRows(peer string, usage harness.Usage, dir string) (took, memory, disk harness.Row) {
	return harness.Time(FirstIndex, r.First.Wall).Beside(peer, usage.Wall.Seconds()).Noting("it used %.1f s of CPU", usage.CPU.Seconds()),
		harness.Figure("Peak memory, indexing", r.First.Peak, harness.Bytes).Beside(peer, float64(usage.Peak)).
			Noting("caps: %s, %s", r.peerTime, harness.Bytes.Format(float64(r.peerMemory))),
		harness.Figure("Index on disk", r.First.DiskBytes, harness.Bytes).Beside(peer, float64(harness.DiskBytes(dir)))
}

// percentileRow compares two series over the queries that both got through.
func percentileRow(measure string, p float64, ours harness.Times, peer string, theirs harness.Times) harness.Row {
	n := min(len(ours), len(theirs))
	return harness.Time(fmt.Sprintf("%s, p%g", measure, p), ours[:n].Percentile(p)).Beside(peer, theirs[:n].Percentile(p).Seconds()).Noting("%d queries", n)
}

var (
	wordPattern = regexp.MustCompile(`[\pL\pN_]+`)
	stopWords   = strings.Fields("the and are for how its not that this was what when where why with from into does would before after")
)

// keywords leaves out the words that would make a matcher of substrings hit every file.
func keywords(query string) []string {
	words := slices.DeleteFunc(wordPattern.FindAllString(query, -1), func(word string) bool {
		return len(word) < 3 || slices.Contains(stopWords, strings.ToLower(word))
	})
	if len(words) == 0 {
		return []string{query}
	}
	return words
}

func (r *run) ripgrep(ctx context.Context) error {
	rg, ok := r.onPath("rg")
	if !ok {
		return nil
	}
	ours, err := r.oneShotSyncing()
	if err != nil {
		return err
	}
	var usage harness.Usage
	theirs, err := harness.Repeat(r.repeats, r.budget, func(i int) (_ time.Duration, err error) {
		args := []string{rg, "--no-config", "--no-ignore", "--hidden", "--glob=!.git", "--ignore-case", "--fixed-strings", "--count", r.Tree}
		for _, word := range keywords(r.queries[i%len(r.queries)]) {
			args = append(args, "--regexp="+word)
		}
		_, usage, err = harness.Run(ctx, r.capped(nil, args...))
		if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && exit.ExitCode() == 1 { // no match
			err = nil
		}
		return usage.Wall, err
	})
	const measure = "Search in a new process, with its sync"
	if err != nil {
		return r.overCap(harness.Time(measure, ours.Median()), "ripgrep", usage, err)
	}
	r.Add(percentileRow(measure, 50, ours, "ripgrep", theirs))
	return r.firstAnswer("ripgrep", theirs.Median())
}

func (r *run) firstAnswer(peer string, theirs time.Duration) error {
	search, err := r.oneShot()
	if err == nil {
		r.Add(harness.Time(FirstAnswer, r.First.Wall+search.Median()).Beside(peer, theirs.Seconds()).Noting("a whole build and one search"))
	}
	return err
}

// sembleModel is the indexer's model as semble can load it. It cannot load the built-in one, and gets a derived one instead.
func (r *run) sembleModel(ctx context.Context) (string, error) {
	name := r.Model
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return name, nil
	}
	if name == embed.Builtin {
		name = "sentence-transformers/all-MiniLM-L6-v2"
	}
	model, err := embed.Load(ctx, name, embed.Options{CacheDir: r.Models()})
	if err != nil {
		return "", err
	}
	if derived, _ := filepath.Glob(filepath.Join(r.Models(), "derived-*", strings.ReplaceAll(name, "/", "--"))); len(derived) > 0 {
		name = derived[len(derived)-1]
	}
	return name, model.Close()
}

func oneOfEachExtension(files []harness.File) (chosen []harness.File) {
	seen := map[string]bool{}
	for _, file := range files {
		if extension := filepath.Ext(file.Path); file.Size > 0 && !seen[extension] {
			seen[extension], chosen = true, append(chosen, file)
		}
	}
	return chosen
}

func (r *run) semble(ctx context.Context) error {
	semble, ok := r.onPath("semble")
	if !ok {
		return nil
	}
	if !r.HasModel() {
		return errors.New("it needs a model; name one with --model, or leave it out of --peers")
	}
	cache := r.Temp("semble")
	model, err := r.sembleModel(ctx)
	if err != nil {
		return err
	}
	env := []string{"SEMBLE_CACHE_LOCATION=" + cache, "SEMBLE_MODEL_NAME=" + model}
	var usage harness.Usage
	search := func(root string, i int) (_ time.Duration, err error) {
		_, usage, err = harness.Run(ctx, r.capped(env, semble, "search", "--content=all", "--top-k=10", "--", r.queries[i%len(r.queries)], root))
		return usage.Wall, err
	}
	// It unpacks each grammar at its first use ever, which is no part of a build.
	primer := r.Temp("semble-primer")
	if err := harness.Copy(ctx, r.Tree, primer, oneOfEachExtension(r.Files)); err != nil {
		return err
	}
	for _, root := range []string{primer, r.Tree} {
		if err := os.RemoveAll(cache); err != nil {
			return err
		}
		if _, err := search(root, 0); err != nil { // it has no command to index: a first search builds and saves
			return r.overCap(harness.Time(FirstIndex, r.First.Wall), "semble", usage, err)
		}
	}
	took, memory, disk := r.buildRows("semble", usage, cache)
	r.Add(took.RatioAtMost(1.0/3), memory.RatioAtMost(1.0/5), disk)
	if err := r.firstAnswer("semble", usage.Wall); err != nil {
		return err
	}

	syncing, err := r.oneShotSyncing()
	if err != nil {
		return err
	}
	const measure = "Search in a new process, with its sync"
	theirs, err := harness.Repeat(r.repeats, r.budget, func(i int) (time.Duration, error) { return search(r.Tree, i) })
	if err != nil {
		return r.overCap(harness.Time(measure, syncing.Median()), "semble", usage, err)
	}
	r.Add(percentileRow(measure, 50, syncing, "semble", theirs).RatioAtMost(1.0 / 10))
	return r.sembleWarm(ctx, semble, env)
}

func (r *run) sembleWarm(ctx context.Context, semble string, env []string) error {
	ours, err := r.hybrid()
	if err != nil {
		return err
	}
	if semble, err = harness.Resolve(semble); err != nil {
		return err
	}
	queries, err := json.Marshal(r.queries)
	if err != nil {
		return err
	}
	program := r.capped(env, filepath.Join(filepath.Dir(semble), "python"), "-c", timeSemble, r.Tree, fmt.Sprint(r.budget.Seconds()))
	program.Stdin = string(queries)
	out, usage, err := harness.Run(ctx, program)
	if err != nil {
		return r.overCap(harness.Time(HybridMedian, ours.Median()), "semble", usage, err)
	}
	var theirs struct {
		Files int
		Times harness.Times
	}
	if err := json.Unmarshal(out, &theirs); err != nil {
		return err
	}
	r.Add(percentileRow("Warm hybrid query", 50, ours, "semble", theirs.Times).RatioAtMost(1.0/3),
		percentileRow("Warm hybrid query", 99, ours, "semble", theirs.Times),
		harness.Figure("Files", r.First.Files, harness.Count).Beside("semble", float64(theirs.Files)).Noting("it takes only the extensions that it knows"))
	return nil
}
