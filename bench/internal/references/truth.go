package references

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/codeindex-go/indexer/bench/internal/harness"
)

// truth is what a compiler says of a sample of methods. Each compiler's program takes
// the methods whose name another has too, orders them by the SHA-256 of PATH:LINE, and keeps the first.
type truth struct {
	Files   []string `json:"files"` // that it read
	Methods []method `json:"methods"`
	Places  []place  `json:"places"` // of the methods' names, in code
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

var (
	//go:embed ask_typescript.js
	askTypeScript string
	//go:embed ask_pyright.py
	askPyright string
)

func truthOf(ctx context.Context, dir string, o options) (known *truth, err error) {
	data, err := os.ReadFile(o.truthFile)
	if err != nil {
		if data, err = askCompiler(ctx, dir, o); err == nil && o.truthFile != "" {
			err = os.WriteFile(o.truthFile, data, 0o644)
		}
	}
	if err != nil {
		return nil, err
	}
	return known, json.Unmarshal(data, &known)
}

func askCompiler(ctx context.Context, dir string, o options) ([]byte, error) {
	program, cure := harness.Program{}, ""
	switch o.language {
	case "go":
		known, err := askGoTypes(ctx, dir, o.methods)
		if err != nil {
			return nil, err
		}
		return json.Marshal(known)
	case "typescript":
		program, cure = harness.Program{Args: []string{"node", "--max-old-space-size=6144", "-"}, Stdin: askTypeScript}, "npm install typescript@5, and set NODE_PATH to its node_modules"
	case "python":
		program, cure = harness.Program{Args: []string{"python3", "-"}, Stdin: askPyright}, "npm install pyright, and put pyright-langserver on the PATH"
	default:
		return nil, fmt.Errorf("--language is %q; choose go, typescript or python", o.language)
	}
	program.Args = append(program.Args, dir, strconv.Itoa(o.methods))
	data, _, err := harness.Run(ctx, program)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, cure)
	}
	return data, nil
}
