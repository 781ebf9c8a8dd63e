package references

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/codeindex-go/indexer/bench/internal/harness"
)

// askGoTypes checks the module in dir, with its tests and its dependencies.
func askGoTypes(ctx context.Context, dir string) (*truth, error) {
	fset := token.NewFileSet()
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Dir: dir, Fset: fset, Tests: true, Mode: packages.LoadAllSyntax, Env: append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off"),
		ParseFile: func(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
			file, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
			if file != nil && !harness.Inside(name, dir) { // only a dependency's declarations matter
				for _, declaration := range file.Decls {
					if function, ok := declaration.(*ast.FuncDecl); ok {
						function.Body = nil
					}
				}
			}
			return file, err
		},
	}, "./...")
	if err != nil {
		return nil, err
	}
	lineOf := func(pos token.Pos) line {
		at := fset.PositionFor(pos, false)
		path, _ := filepath.Rel(dir, at.Filename) // one that fails is outside, as a built-in is
		return line{filepath.ToSlash(path), at.Line}
	}
	// A package is loaded once more with its tests.
	files, methods, uses := map[string]bool{}, map[line]method{}, map[token.Pos]place{}
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			if path := lineOf(file.Pos()).Path; filepath.IsLocal(path) {
				files[path] = true
				ast.Inspect(file, func(n ast.Node) bool {
					name, ok := n.(*ast.Ident)
					if !ok {
						return true
					}
					p := place{line: lineOf(name.Pos()), Name: name.Name}
					if used := pkg.TypesInfo.Uses[name]; used != nil {
						p.Targets = []line{lineOf(used.Pos())}
					} else if function, ok := pkg.TypesInfo.Defs[name].(*types.Func); ok && function.Signature().Recv() != nil {
						methods[p.line] = method{p.line, fset.PositionFor(name.Pos(), false).Column, name.Name}
					}
					uses[name.Pos()] = p
					return true
				})
			}
		}
	}
	return &truth{Files: slices.Sorted(maps.Keys(files)), Methods: slices.Collect(maps.Values(methods)), Places: slices.Collect(maps.Values(uses))}, nil
}
