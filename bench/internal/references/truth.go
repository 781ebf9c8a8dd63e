package references

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/codeindex-go/indexer/bench/internal/harness"
)

// truth is what a compiler says of some methods.
type truth struct {
	// IsSample says that the compiler's program has done as [truth.sample] does, since to ask about all would be slow.
	IsSample bool     `json:"is_sample"`
	Files    []string `json:"files"` // that it read
	Methods  []method `json:"methods"`
	Places   []place  `json:"places"` // of the methods' names, in code
}

type line struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

type method struct {
	line
	Column int    `json:"column"`
	Name   string `json:"name"`
}

type place struct {
	line
	Name string `json:"name"`
	// Targets are the declarations that it means. There are none if the compiler cannot tell, or if it is one itself.
	Targets []line `json:"targets"`
}

type verdict int

// Of several places on one line, the highest counts.
const (
	notInCode verdict = iota
	isOther
	unknown
	isUse
)

func (t *truth) verdicts(m method) map[line]verdict {
	verdicts := map[line]verdict{}
	for _, p := range t.Places {
		if p.Name != m.Name {
			continue
		}
		v := isOther
		if slices.Contains(p.Targets, m.line) {
			v = isUse
		} else if len(p.Targets) == 0 {
			v = unknown
		}
		verdicts[p.line] = max(verdicts[p.line], v)
	}
	return verdicts
}

func truthOf(ctx context.Context, dir string, o options) (known *truth, err error) {
	if data, err := os.ReadFile(o.truthFile); err == nil {
		return known, json.Unmarshal(data, &known)
	}
	if o.language == "go" {
		known, err = askGoTypes(ctx, dir)
	} else {
		known, err = askProgram(ctx, dir, o)
	}
	if err != nil {
		return nil, err
	}
	if known.sample(o.methods); o.truthFile == "" {
		return known, nil
	}
	data, err := json.Marshal(known)
	return known, cmp.Or(err, os.WriteFile(o.truthFile, data, 0o644))
}

// sample keeps the first methods by the SHA-256 of PATH:LINE, of those whose name another has too, and the places of their names.
func (t *truth) sample(count int) {
	if !t.IsSample {
		named := map[string]int{}
		for _, m := range t.Methods {
			named[m.Name]++
		}
		hash := func(m method) []byte { return new(sha256.Sum256(fmt.Appendf(nil, "%s:%d", m.Path, m.Line)))[:] }
		t.Methods = slices.DeleteFunc(t.Methods, func(m method) bool { return named[m.Name] < 2 })
		slices.SortFunc(t.Methods, func(a, b method) int { return bytes.Compare(hash(a), hash(b)) })
		t.Methods = t.Methods[:min(count, len(t.Methods))]
	}
	t.Places = slices.DeleteFunc(t.Places, func(p place) bool {
		return !slices.ContainsFunc(t.Methods, func(m method) bool { return m.Name == p.Name })
	})
}

//go:embed askers
var askers embed.FS

// programs has the command that asks each compiler, from the directory askers, and what it needs.
var programs = map[string]struct{ command, needs string }{
	"typescript": {"node --max-old-space-size=6144 ask_typescript.js", "npm install typescript@5, and set NODE_PATH to its node_modules"},
	"python":     {"python3 ask_pyright.py", "npm install pyright, and put pyright-langserver on the PATH"},
	"java":       {"java Javac.java", "install JDK 17 or later"},
	"csharp":     {"dotnet run --project Roslyn.csproj", "install the SDK of .NET 10"},
	"rust":       {"python3 ask_rust_analyzer.py", "rustup component add rust-analyzer rust-src"},
	"c":          {"python3 ask_clang.py", "pip install libclang, and put compile_commands.json in the tree"},
}

func askProgram(ctx context.Context, dir string, o options) (known *truth, err error) {
	program, ok := programs[o.language]
	if !ok {
		return nil, fmt.Errorf("--language is %q; choose go, or one of %s", o.language, slices.Sorted(maps.Keys(programs)))
	}
	temp, err := os.MkdirTemp("", "bench-references")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	if err := os.CopyFS(temp, askers); err != nil {
		return nil, err
	}
	args := append(strings.Fields(program.command), dir, strconv.Itoa(o.methods))
	data, _, err := harness.Run(ctx, harness.Program{Args: args, Dir: filepath.Join(temp, "askers")})
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, program.needs)
	}
	return known, json.Unmarshal(data, &known)
}
