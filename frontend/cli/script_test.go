package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codeindex-go/indexer/frontend/cli"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"indexer": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) {
	model := testmodel.Dir(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			for name, value := range map[string]string{
				"HOME": home, "USERPROFILE": home, "INDEXER_HOME": filepath.Join(env.WorkDir, "data"), "INDEXER_MODEL": model,
				"HF_HUB_OFFLINE": "1", "GORACE": "atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM": "1",
			} {
				env.Setenv(name, value)
			}
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": jsonMatches, "fields": fields, "append": appendTo, "damage": damage,
		},
	})
}

// exits STATUS ARG... runs indexer, which must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec("indexer", args[1:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// lookUp follows a path such as results.0.path through standard output, which must be one JSON document.
func lookUp(ts *testscript.TestScript, path string) (value any) {
	out := ts.ReadFile("stdout")
	ts.Check(json.Unmarshal([]byte(out), &value))
	for _, null := range regexp.MustCompile(`(?m)^ *"(\w+)": null`).FindAllStringSubmatch(out, -1) {
		if null[1] != "last_sync" {
			ts.Fatalf("%s is null", null[1])
		}
	}
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); step == "len" {
				value, found = len(parent), true
			} else if found = err == nil && i < len(parent); found {
				value = parent[i]
			}
		}
		if !found {
			ts.Fatalf("there is no %s", path)
		}
	}
	return value
}

// json PATH PATTERN... checks that each value matches its pattern in full.
func jsonMatches(ts *testscript.TestScript, _ bool, args []string) {
	for pair := range slices.Chunk(args, 2) {
		if value := fmt.Sprint(lookUp(ts, pair[0])); !regexp.MustCompile(`(?s)^(` + pair[1] + `)$`).MatchString(filepath.ToSlash(value)) {
			ts.Fatalf("%s is %q, want %s", pair[0], value, pair[1])
		}
	}
}

// fields PATH NAME... checks that an object has these fields.
func fields(ts *testscript.TestScript, _ bool, args []string) {
	object, _ := lookUp(ts, args[0]).(map[string]any)
	for _, name := range args[1:] {
		if _, ok := object[name]; !ok {
			ts.Fatalf("%s has no %s among %v", args[0], name, slices.Sorted(maps.Keys(object)))
		}
	}
}

// append FILE COUNT TEXT adds a text COUNT times. Both take Go's escapes, and %d in the text is a counter.
func appendTo(ts *testscript.TestScript, _ bool, args []string) {
	unquote := func(text string) string {
		text, err := strconv.Unquote(`"` + text + `"`)
		ts.Check(err)
		return text
	}
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	name, text := ts.MkAbs(unquote(args[0])), unquote(args[2])
	data, _ := os.ReadFile(name) // it may be new
	for i := range count {
		data = append(data, strings.ReplaceAll(text, "%d", strconv.Itoa(i))...)
	}
	ts.Check(os.WriteFile(name, data, 0o600))
}

// damage DIR cuts every file below a directory to half its size.
func damage(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data := ts.ReadFile(path)
		return errors.Join(os.Remove(path), os.WriteFile(path, []byte(data[:len(data)/2]), 0o600))
	}))
}
