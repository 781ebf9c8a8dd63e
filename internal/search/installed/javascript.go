package installed

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	packageSpec = regexp.MustCompile(`^((?:@[\w-][\w.-]*/)?[\w-][\w.-]*)(/.*)?$`)
	typesFile   = regexp.MustCompile(`\.d\.[cm]?ts$`)
	scriptFile  = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
)

func isImplementation(name string) bool {
	return scriptFile.MatchString(name) && !typesFile.MatchString(name) && !strings.Contains(name, ".min.")
}

// locateJS returns a package's declarations, which have its documentation, and then its code.
func (f *Finder) locateJS(from, spec string) (found []library) {
	parts := packageSpec.FindStringSubmatch(spec)
	if parts == nil || spec == "globalThis" {
		return nil
	}
	name, inside := parts[1], parts[2]
	for _, dir := range upward(filepath.Dir(f.Root)) {
		f.trust(filepath.Join(dir, "node_modules"))
	}
	own := nodePackage(from, name)
	for _, dir := range []string{own, nodePackage(from, "@types/"+strings.ReplaceAll(strings.TrimPrefix(name, "@"), "/", "__"))} {
		if dir != "" {
			found = append(found, f.jsLibrary(dir, name, inside, "probe.ts", typesFile.MatchString))
		}
	}
	if own != "" {
		return append(found, f.jsLibrary(own, name, inside, "probe.js", isImplementation))
	}
	if node := nodePackage(from, "@types/node"); node != "" && readRegular(filepath.Join(node, name+".d.ts")) != nil {
		builtIn := f.jsLibrary(node, "@types/node", "/"+spec, "probe.ts", typesFile.MatchString)
		builtIn.searched = path.Clean(spec) + ".d.ts"
		return []library{builtIn}
	}
	if len(found) == 0 {
		f.warn("%s is imported, but is in no node_modules; install the repository's packages, or @types/node for Node's own", name)
	}
	return found
}

// nodePackage returns the directory that Node would take, or "".
func nodePackage(from, name string) string {
	// A package that pnpm has linked finds its dependencies beside its real place.
	if resolved, err := filepath.EvalSymlinks(from); err == nil {
		from = resolved
	}
	dirs := upward(from)
	if i := slices.IndexFunc(dirs, func(dir string) bool { return isDir(filepath.Join(dir, "node_modules", name)) }); i >= 0 {
		return filepath.Join(dirs[i], "node_modules", name)
	}
	return ""
}

func (f *Finder) jsLibrary(dir, name, inside, probe string, admits func(string) bool) library {
	// A package may be installed under another name than its own.
	manifest := map[string]any{}
	if json.Unmarshal(f.read(filepath.Join(dir, "package.json"), name+"/package.json"), &manifest) != nil || manifest == nil {
		manifest = map[string]any{}
	}
	if manifest["name"] = name; manifest["types"] == nil {
		manifest["types"] = manifest["typings"]
	}
	renamed, _ := json.Marshal(manifest) // it was JSON before
	return library{
		dir: dir, label: name, admits: admits, searched: ".", manifest: map[string]string{"package.json": string(renamed)},
		probePath: "-/" + probe, probe: fmt.Sprintf("import * as m from %q;\n", name+inside),
	}
}
