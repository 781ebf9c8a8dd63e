package quality

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// A repository labels itself: a doc comment describes its function, and a
// message or a name that occurs once is found where it stands.
const (
	docsPerRepository = 25
	literalsPerKind   = 4
	fewestWords       = 5
	mostWords         = 25
)

func sample(cases []*labelled, n int) []*labelled {
	uses := map[string]int{}
	for _, l := range cases {
		uses[l.query]++
	}
	cases = slices.DeleteFunc(cases, func(l *labelled) bool { return uses[l.query] > 1 }) // it would have several answers
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(len(cases), n)]
}

// docPairs copies a corpus without the doc comments of its functions, and asks for
// functions by those comments, and for lines by what only they say.
func (w *workspace) docPairs(ctx context.Context, from *corpus) (*corpus, error) {
	return w.derived(from, "undocumented", func(c *corpus, inside string) error {
		c.dir = filepath.Join(w.dir, "undocumented", inside)
		return c.undocument(ctx, from)
	})
}

// derived returns a corpus that mine makes from another, or made in an earlier run.
func (w *workspace) derived(from *corpus, kind string, mine func(c *corpus, inside string) error) (*corpus, error) {
	type storedCase struct {
		Suite, Query string
		Targets      []target
	}
	var stored struct {
		Dir   string
		Cases []storedCase
	}
	inside, _ := filepath.Rel(filepath.Join(w.dir, "trees"), from.dir)
	dir, c := filepath.Join(w.dir, "mined", kind, inside), &corpus{name: from.name, language: from.language, origin: from.origin}
	if err := once(dir, func(temp string) error {
		if err := mine(c, inside); err != nil {
			return err
		}
		stored.Dir, _ = filepath.Rel(w.dir, c.dir)
		for _, l := range c.cases {
			stored.Cases = append(stored.Cases, storedCase{l.suite, l.query, l.targets})
		}
		data, _ := json.Marshal(stored) // strings and integers
		return os.WriteFile(filepath.Join(temp, "cases.json"), data, 0o644)
	}); err != nil {
		return nil, err
	}
	if err := readJSON(filepath.Join(dir, "cases.json"), &stored); err != nil {
		return nil, err
	}
	c.dir, c.cases = filepath.Join(w.dir, stored.Dir), nil
	for _, l := range stored.Cases {
		c.add(labelled{suite: l.Suite, query: l.Query, targets: l.Targets})
	}
	return c, nil
}

func (c *corpus) undocument(ctx context.Context, from *corpus) error {
	listed, err := git(ctx, from.dir, "ls-files", "-z")
	if err != nil {
		return err
	}
	cutter := chunker.New()
	defer cutter.Close()
	stripped := map[string]string{}
	var messages, identifiers []*labelled
	for file := range strings.SplitSeq(listed, "\x00") {
		raw, err := os.ReadFile(filepath.Join(from.dir, file))
		src, skip := text.Source(file, raw, 1<<20)
		if err != nil || skip != "" || text.IsNotebook(file) {
			continue
		}
		lines := strings.Split(string(src), "\n")
		for _, symbol := range cutter.Chunk(chunker.Detect(file, src), src).Symbols {
			if symbol.Kind != "function" && symbol.Kind != "method" {
				continue
			}
			doc := takeDoc(lines[symbol.StartLine-1 : symbol.EndLine])
			query := firstSentence(doc, symbol.Name)
			if words := len(strings.Fields(query)); filekind.Of(file) == 0 && words >= fewestWords && words <= mostWords {
				c.cases = append(c.cases, &labelled{corpus: c, query: query, suite: docSuite, targets: []target{{file, symbol.StartLine, symbol.EndLine}}})
			}
		}
		stripped[file] = strings.Join(lines, "\n")
		messages, identifiers = c.appendLiterals(messages, messagePattern, file, lines), c.appendLiterals(identifiers, identifierPattern, file, lines)
	}
	c.cases = slices.Concat(sample(c.cases, docsPerRepository), sample(messages, literalsPerKind), sample(identifiers, literalsPerKind))
	return once(c.dir, func(temp string) error {
		for file, content := range stripped {
			if err := os.MkdirAll(filepath.Dir(filepath.Join(temp, file)), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(temp, file), []byte(content), 0o644); err != nil {
				return err
			}
		}
		return nil
	})
}

// takeDoc blanks a function's leading comment or docstring, and returns it.
func takeDoc(lines []string) string {
	var doc []string
	quoted := false
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		opens := strings.HasPrefix(trimmed, `@doc """`) || strings.HasPrefix(trimmed, `"""`) && i > 0 && strings.HasSuffix(lines[i-1], ":")
		switch {
		case quoted || opens:
			if quoted = quoted != (strings.Count(line, `"""`) == 1); !quoted {
				lines[i] = ""
				return strings.Join(append(doc, trimmed), "\n")
			}
		case len(doc) == i && (terms.IsComment(line) || trimmed == "*" || trimmed == "#"):
		case len(doc) > 0:
			return strings.Join(doc, "\n")
		default:
			continue
		}
		doc, lines[i] = append(doc, trimmed), ""
	}
	return strings.Join(doc, "\n")
}

var (
	commentMarks = regexp.MustCompile(`(?m)^(@doc )?[/*#;%!|"-]+ ?|\*/$|"""|</?[a-z]+[^>]*>|[\\@]brief`)
	sentenceEnd  = regexp.MustCompile(`\.(\s|$)|\n\s*\n|(^|\n)\s*[@:\\]`)
)

// firstSentence leaves out the function's own name, which would give it away.
func firstSentence(doc, name string) string {
	doc = strings.TrimSpace(commentMarks.ReplaceAllString(doc, ""))
	if end := sentenceEnd.FindStringIndex(doc); end != nil {
		doc = doc[:end[0]]
	}
	return strings.Join(slices.DeleteFunc(strings.Fields(doc), func(word string) bool { return terms.CountWord(word, name) > 0 }), " ")
}

var (
	messagePattern    = regexp.MustCompile(`"([A-Za-z]+(?: [a-z]+){3,9})[.:"]`)
	identifierPattern = regexp.MustCompile(`\b([a-z]{3,}(?:_[a-z]{3,}|[A-Z][a-z]{2,})+)\b`)
)

func (c *corpus) appendLiterals(cases []*labelled, pattern *regexp.Regexp, file string, lines []string) []*labelled {
	for i, line := range lines {
		for _, match := range pattern.FindAllStringSubmatch(line, -1) {
			cases = append(cases, &labelled{corpus: c, query: match[1], suite: literalSuite, targets: []target{{file, i + 1, i + 1}}})
		}
	}
	return cases
}
