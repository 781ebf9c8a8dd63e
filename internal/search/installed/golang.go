package installed

import (
	"bytes"
	"cmp"
	"fmt"
	"go/build"
	"go/version"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

func (f *Finder) locateGo(from, spec string) []library {
	if module.CheckImportPath(spec) != nil {
		return nil
	}
	cache := goModuleCache()
	f.trust(cache)
	modDir, mod := nearestGoMod(from)
	dir, cure := "", "run `go mod download`"
	if host, _, _ := strings.Cut(spec, "/"); !strings.Contains(host, ".") && required(mod, spec).Path == "" {
		if root := goRoot(cache, mod); root != "" {
			f.trust(root)
			dir = filepath.Join(root, "src", spec)
		}
		cure = "set GOROOT, or put go in your PATH"
	} else if vendored := filepath.Join(modDir, "vendor", spec); modDir != "" && isDir(vendored) {
		if _, inside := below(f.Root, modDir); !inside {
			f.trust(filepath.Join(modDir, "vendor"))
		}
		dir = vendored
	} else {
		dir = goPackageDir(cache, modDir, mod, spec)
	}
	if dir == "" || !isDir(dir) {
		f.warn("%s is imported, but is not installed; %s", spec, cure)
		return nil
	}
	return []library{{
		dir: dir, label: spec, searched: ".", manifest: map[string]string{"go.mod": "module " + spec},
		admits:    func(name string) bool { return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") },
		probePath: "-/probe.go", probe: fmt.Sprintf("package probe\nimport m %q\nvar _ = ", spec),
	}}
}

func nearestGoMod(from string) (string, *modfile.File) {
	for _, dir := range upward(from) {
		if raw := readRegular(filepath.Join(dir, "go.mod")); raw != nil {
			mod, err := modfile.Parse("go.mod", raw, nil)
			if err != nil { // it may have a directive that is newer than the parser
				mod, _ = modfile.ParseLax("go.mod", raw, nil)
			}
			return dir, cmp.Or(mod, &modfile.File{})
		}
	}
	return "", &modfile.File{}
}

// required returns the module with the longest path that holds a package.
func required(mod *modfile.File, spec string) (best module.Version) {
	for _, r := range mod.Require {
		holds := spec == r.Mod.Path || strings.HasPrefix(spec, r.Mod.Path+"/")
		if holds && (len(r.Mod.Path) > len(best.Path) || r.Mod.Path == best.Path && semver.Compare(r.Mod.Version, best.Version) > 0) {
			best = r.Mod
		}
	}
	return best
}

func goPackageDir(cache, modDir string, mod *modfile.File, spec string) string {
	wanted := required(mod, spec)
	used, inside := wanted, strings.TrimPrefix(spec, wanted.Path)
	for _, r := range mod.Replace {
		if r.Old == wanted || r.Old.Path == wanted.Path && r.Old.Version == "" && used == wanted {
			used = r.New
		}
	}
	switch {
	case used.Path == "":
		return ""
	case filepath.IsAbs(used.Path):
		return filepath.Join(used.Path, inside)
	case used.Version == "":
		return filepath.Join(modDir, used.Path, inside)
	}
	name, badPath := module.EscapePath(used.Path)
	release, badVersion := module.EscapeVersion(used.Version)
	if badPath != nil || badVersion != nil {
		return ""
	}
	return filepath.Join(cache, name+"@"+release, inside)
}

// goSetting reads a variable as `go env` would.
func goSetting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	config, _ := os.UserConfigDir() // without one there is no file
	file, _ := filepath.EvalSymlinks(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	for line := range strings.Lines(string(readRegular(file))) {
		if value, ok := strings.CutPrefix(line, name+"="); ok && filepath.IsAbs(file) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func goModuleCache() string {
	home, _ := os.UserHomeDir() // without one, nothing is found there
	first, _, _ := strings.Cut(goSetting("GOPATH"), string(os.PathListSeparator))
	return cmp.Or(goSetting("GOMODCACHE"), filepath.Join(cmp.Or(first, filepath.Join(home, "go")), "pkg", "mod"))
}

// goRoot returns the installed Go, or the newer one that it has downloaded for this module.
func goRoot(cache string, mod *modfile.File) string {
	root := goSetting("GOROOT")
	if program, err := exec.LookPath("go"); root == "" && err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			root = filepath.Dir(filepath.Dir(program))
		}
	}
	var wanted string
	if mod.Toolchain != nil {
		wanted = mod.Toolchain.Name
	} else if mod.Go != nil {
		wanted = "go" + mod.Go.Version
	}
	have, _, _ := strings.Cut(string(readRegular(filepath.Join(root, "VERSION"))), "\n")
	downloaded := filepath.Join(cache, "golang.org", fmt.Sprintf("toolchain@v0.0.1-%s.%s-%s", wanted, runtime.GOOS, runtime.GOARCH))
	if version.Compare(wanted, have) > 0 && !strings.ContainsAny(wanted, `/\`) && isDir(downloaded) {
		return downloaded
	}
	return root
}

// forThisPlatform returns the files that would be built here, or all if that is none.
func (d *files) forThisPlatform(paths []string) []string {
	platform := build.Default
	platform.OpenFile = func(file string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(d.Text(file))), nil }
	built := slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		matches, _ := platform.MatchFile("", file) // a file with a broken constraint is not built
		return !matches
	})
	if len(built) == 0 {
		return paths
	}
	return built
}
