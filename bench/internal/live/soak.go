package live

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/retrieve"
)

const (
	filesPerWriter = 8
	soakSamples    = 20
)

type soak struct {
	*harness.Bench
	duration, pause  time.Duration
	writers, readers int
	cacheLimit       string

	ledger    *ledger
	searchers []namedSearcher
	log       func(format string, args ...any)

	saves, queries, fragments, delayed, stale atomic.Int64
}

type namedSearcher struct {
	retrieve.Searcher
	name string
}

// SoakCommand returns `bench soak`.
func SoakCommand() *cobra.Command {
	s := &soak{ledger: newLedger()}
	command := harness.Command(&cobra.Command{Use: "soak DIR", Short: "Edit and search from several processes, and fail on any stale result"}, 300, s.run)
	s.log = command.PrintErrf
	flags := command.Flags()
	flags.DurationVar(&s.duration, "duration", 20*time.Minute, "how long to run")
	flags.DurationVar(&s.pause, "pause", 1500*time.Millisecond, "the mean pause of each writer and reader")
	flags.IntVar(&s.writers, "writers", 3, "writers, each of which searches for its saves")
	flags.IntVar(&s.readers, "readers", 2, "readers that only search")
	flags.StringVar(&s.cacheLimit, "cache-limit", "256KiB", "the cache_limit setting, small so that disk use can level off")
	command.PreRunE = func(*cobra.Command, []string) error {
		if s.duration < time.Second || s.pause <= 0 || s.writers < 1 {
			return errors.New("give a --duration of a second or more, and a positive --pause and --writers")
		}
		return nil
	}
	return command
}

func (s *soak) run(ctx context.Context, b *harness.Bench) (err error) {
	s.Bench = b
	// In the environment, so that every process has them. The run holds ten full reindexes.
	if err := errors.Join(os.Setenv("INDEXER_CACHE_LIMIT", s.cacheLimit), os.Setenv("INDEXER_FULL_INTERVAL", (s.duration/10).String())); err != nil {
		return err
	}
	queries, err := s.Queries(s.Files)
	if err != nil {
		return err
	}
	if err := s.MakeIndex(ctx, false); err != nil {
		return err
	}
	documents, err := s.documents()
	if err != nil {
		return err
	}
	d, err := b.StartDaemon(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Stop()) }()
	watcher, err := s.Watch(ctx, s.Home, s.Tree)
	if err != nil {
		return err
	}
	defer watcher.Close()
	s.searchers = []namedSearcher{{d, "client"}, {watcher, "watcher in process"}, {harness.CLI{Bench: b, Home: s.Home, Root: s.Tree}, "command line"}}

	group, running := errgroup.WithContext(ctx)
	pacing, finish := context.WithCancel(running) // calls in progress end by themselves
	defer finish()
	loop := func(id int, step func(*rand.Rand) error) {
		random := rand.New(rand.NewPCG(s.Seed, uint64(id)))
		group.Go(func() (err error) {
			for err == nil && harness.Sleep(pacing, time.Duration(random.ExpFloat64()*float64(s.pause))) == nil {
				err = step(random)
			}
			return err
		})
	}
	for id, own := range slices.Collect(slices.Chunk(documents, (len(documents)+s.writers-1)/s.writers)) {
		loop(id, func(random *rand.Rand) error { return s.saveAndFind(running, random, &own[random.IntN(len(own))]) })
	}
	for id := range s.readers {
		loop(s.writers+id, func(random *rand.Rand) error {
			query := queries[random.IntN(len(queries))]
			if random.IntN(2) == 0 { // aim at the files that are changing
				query = documents[random.IntN(len(documents))].file.Path
			}
			_, err := s.search(running, s.searchers[random.IntN(len(s.searchers))], retrieve.Query{Text: query})
			return err
		})
	}
	samples := s.sample(pacing, d.Process.PID())
	finish()
	err = group.Wait()
	for _, doc := range documents { // leave a kept tree as it is listed
		err = errors.Join(err, os.Rename(harness.File{Path: doc.path}.In(s.Tree), doc.file.In(s.Tree)))
	}
	return errors.Join(err, ctx.Err(), s.summarize(samples))
}

// document is a file that one writer keeps changing.
type document struct {
	file               harness.File
	original           []byte
	path, text, marker string
}

func (d document) otherPath() string {
	if d.path != d.file.Path {
		return d.file.Path
	}
	return path.Join(path.Dir(d.path), "moved-"+path.Base(d.path))
}

func (s *soak) documents() (documents []document, err error) {
	files, err := s.Editable(s.Files, s.writers*filesPerWriter)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		src, err := file.Text(s.Tree)
		if err != nil {
			return nil, err
		}
		doc := document{file: file, original: src, path: file.Path, text: string(src)}
		s.ledger.now[doc.path], s.ledger.now[doc.otherPath()] = []string{doc.text}, []string{""}
		documents = append(documents, doc)
	}
	return documents, nil
}

// save changes a document in one of three ways.
func (s *soak) save(random *rand.Rand, doc *document) error {
	at, marker := harness.File{Path: doc.path}.In(s.Tree), harness.Marker()
	switch way := random.IntN(6); {
	case doc.marker != "" && way == 0:
		from := doc.path
		doc.path = doc.otherPath()
		return s.ledger.save(map[string]string{from: "", doc.path: doc.text}, func() error { return os.Rename(at, harness.File{Path: doc.path}.In(s.Tree)) })
	case doc.marker != "" && way <= 2: // in place and at the same size, which only the timestamps betray
		offset := strings.Index(doc.text, doc.marker)
		doc.text, doc.marker = strings.Replace(doc.text, doc.marker, marker, 1), marker
		return s.ledger.save(map[string]string{doc.path: doc.text}, func() error {
			file, err := os.OpenFile(at, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			_, err = file.WriteAt([]byte(marker), int64(offset))
			return errors.Join(err, file.Close())
		})
	}
	doc.text, doc.marker = string(harness.Edit(doc.file, doc.original, random.IntN(1<<20), marker)), marker
	return s.ledger.save(map[string]string{doc.path: doc.text}, func() error { return s.Save(at, []byte(doc.text)) })
}

// saveAndFind searches for a save's new word together with the one that it replaced, which the ledger no longer allows.
func (s *soak) saveAndFind(ctx context.Context, random *rand.Rand, doc *document) error {
	var replaced string
	for range 1 + random.IntN(2) { // sometimes twice in a row
		replaced += " " + doc.marker
		if err := s.save(random, doc); err != nil {
			return err
		}
		s.saves.Add(1)
	}
	searcher := s.searchers[random.IntN(len(s.searchers))]
	return harness.Until(ctx, 50*time.Millisecond, func() (bool, error) {
		result, err := s.search(ctx, searcher, retrieve.Query{Text: doc.marker + replaced, Mode: retrieve.Lexical})
		switch {
		case err != nil || harness.Holds(result, doc.path, doc.marker):
		case slices.ContainsFunc(result.Warnings, func(warning string) bool { return strings.Contains(warning, "still being synced") }):
			s.delayed.Add(1)
			return false, nil
		default:
			s.fault(searcher, fmt.Sprintf("the save of %s in %s was not found; warnings: %q", doc.marker, doc.path, result.Warnings))
		}
		return true, err
	})
}

// search runs a query and checks each of its fragments.
func (s *soak) search(ctx context.Context, searcher namedSearcher, query retrieve.Query) (result retrieve.Result, err error) {
	texts := s.ledger.during(func() { result, err = searcher.Search(ctx, query) })
	if err != nil {
		return result, fmt.Errorf("%s: %w", searcher.name, err)
	}
	s.queries.Add(1)
	s.fragments.Add(int64(len(result.Fragments)))
	for _, fragment := range result.Fragments {
		problem := texts.check(fragment, func(path string) string {
			src, _ := harness.File{Path: path}.Text(s.Tree) // a missing file matches nothing
			return string(src)
		})
		if problem != "" {
			s.fault(searcher, problem)
		}
	}
	return result, nil
}

func (s *soak) fault(searcher namedSearcher, problem string) {
	s.stale.Add(1)
	s.log("stale result from the %s: %s\n", searcher.name, problem)
}

type sample struct {
	daemon, watcher harness.Vitals
	disk            int64
	at              time.Time
}

// sample lets the run take its time, and reports on it at even steps.
func (s *soak) sample(ctx context.Context, daemonPID int) (samples []sample) {
	for step := 0; step <= soakSamples; step++ {
		if step > 0 && harness.Sleep(ctx, s.duration/soakSamples) != nil {
			break
		}
		now := sample{harness.VitalsOf(daemonPID), harness.VitalsOf(os.Getpid()), harness.IndexBytes(s.Home), time.Now()}
		samples = append(samples, now)
		s.Add(harness.Figure(fmt.Sprint("Daemon's memory at ", s.duration/soakSamples*time.Duration(step)), now.daemon.Resident, harness.Bytes).
			Noting("%d descriptors; watcher in process %s, %d descriptors; disk %s; %d saves, %d stale", now.daemon.Descriptors,
				harness.Bytes.Format(float64(now.watcher.Resident)), now.watcher.Descriptors, harness.Bytes.Format(float64(now.disk)), s.saves.Load(), s.stale.Load()))
	}
	return samples
}

func (s *soak) summarize(samples []sample) error {
	s.Add(harness.Figure("Saves", s.saves.Load(), harness.Count),
		harness.Figure("Queries", s.queries.Load(), harness.Count).Noting("%d fragments checked", s.fragments.Load()),
		harness.Figure("Searches that warned of a sync and missed its save", s.delayed.Load(), harness.Count).Noting("each was repeated"),
		harness.Figure("Stale results", s.stale.Load(), harness.Count).AtMost(0))
	if quarter := len(samples) / 4; quarter > 0 {
		level := func(name string, unit harness.Unit, value func(sample) int64) harness.Row {
			mean := func(samples []sample) (mean float64) {
				for _, sample := range samples {
					mean += float64(value(sample)) / float64(len(samples))
				}
				return mean
			}
			return harness.Figure(name+", last quarter", mean(samples[len(samples)-quarter:]), unit).
				Beside("second quarter", mean(samples[quarter:2*quarter])).RatioAtMost(1.2)
		}
		first, last := samples[0], samples[len(samples)-1]
		cpu := last.daemon.CPU + last.watcher.CPU - first.daemon.CPU - first.watcher.CPU
		s.Add(level("Daemon's memory", harness.Bytes, func(s sample) int64 { return s.daemon.Resident }),
			level("Daemon's descriptors", harness.Count, func(s sample) int64 { return int64(s.daemon.Descriptors) }),
			level("Watcher's memory", harness.Bytes, func(s sample) int64 { return s.watcher.Resident }),
			level("Watcher's descriptors", harness.Count, func(s sample) int64 { return int64(s.watcher.Descriptors) }),
			level("Disk", harness.Bytes, func(s sample) int64 { return s.disk }),
			harness.Figure("CPU of all processes, of one core", cpu.Seconds()/last.at.Sub(first.at).Seconds(), harness.Share))
	}
	if s.saves.Load() == 0 {
		return errors.New("nothing was saved, so nothing was shown; lengthen --duration or shorten --pause")
	}
	if stale := s.stale.Load(); stale > 0 {
		return fmt.Errorf("%d stale results", stale)
	}
	return nil
}
