package installed

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	moduleSpec = regexp.MustCompile(`^\w+(?:\.\w+)*$`)
	pythonHome = regexp.MustCompile(`(?m)^home\s*=\s*(.*?)\s*$`)
	pythonLib  = regexp.MustCompile(`^(?:python|pypy)3\.\d+t?$`)
)

func isPython(name string) bool {
	return strings.HasSuffix(name, ".py") || strings.HasSuffix(name, ".pyi")
}

func (f *Finder) locatePython(from, spec string) []library {
	if !moduleSpec.MatchString(spec) {
		return nil
	}
	environment := f.environment(from)
	if environment == "" {
		f.warn("%s is imported, but there is no virtual environment; make one named .venv or venv in the repository, or activate yours", spec)
		return nil
	}
	top, _, _ := strings.Cut(spec, ".")
	for _, dir := range f.importPath(environment) {
		for _, name := range []string{top, top + ".py", top + ".pyi"} {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				lib := library{dir: dir, admits: isPython, searched: name, probePath: "-probe.py", probe: "import " + spec + " as m\n"}
				if name != top { // a file has no modules inside, but may have imported one, as os has path
					lib.probe = "import " + top + "\nm = " + spec + "\n"
				}
				return []library{lib}
			}
		}
	}
	f.warn("%s is imported, but has no source in the environment %s; install it there, unless it is compiled", spec, environment)
	return nil
}

// environment returns the nearest virtual environment in the repository, or else the active one.
func (f *Finder) environment(from string) string {
	for _, dir := range upward(from) {
		if _, inside := below(f.Root, dir); !inside {
			break
		}
		for _, name := range []string{".venv", "venv", "env", ".env"} {
			if _, err := os.Stat(filepath.Join(dir, name, "pyvenv.cfg")); err == nil {
				return filepath.Join(dir, name)
			}
		}
	}
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			f.trust(dir)
			return dir
		}
	}
	return ""
}

// importPath returns the standard library of an environment's Python, and its site-packages.
func (f *Finder) importPath(environment string) (dirs []string) {
	home := filepath.Join(environment, "bin")
	if line := pythonHome.FindSubmatch(readRegular(filepath.Join(environment, "pyvenv.cfg"))); line != nil {
		home = string(line[1])
	}
	add := func(standard, packages string) {
		// The repository may have written where Python is, so that must look like a Python.
		if resolved, err := filepath.EvalSymlinks(standard); err == nil && filepath.Base(resolved) == filepath.Base(standard) &&
			readRegular(filepath.Join(resolved, "os.py")) != nil && filepath.IsAbs(standard) {
			if _, inside := below(f.Root, standard); !inside {
				f.trust(standard)
			}
			dirs = append(dirs, standard)
		}
		dirs = append(dirs, filepath.Join(packages, "site-packages"))
	}
	versions, _ := os.ReadDir(filepath.Join(environment, "lib")) // on Windows there is none
	for _, version := range versions {
		if pythonLib.MatchString(version.Name()) {
			add(filepath.Join(filepath.Dir(home), "lib", version.Name()), filepath.Join(environment, "lib", version.Name()))
		}
	}
	add(filepath.Join(home, "Lib"), filepath.Join(environment, "Lib"))
	return dirs
}
