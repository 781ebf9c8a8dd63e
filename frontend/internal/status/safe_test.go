package status_test

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/frontend/internal/status"
	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

func TestNoTextCommandsATerminal(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" && flag.Set("rapid.seed", "1") != nil {
		t.Fatal("cannot set the seed")
	}
	pieces := rapid.SampledFrom([]string{"\x1b[2J", "\a", "\r", "\n", "\x7f", "\u009b", "\u202e", "\x9b", "é", "\ufffd", `\`, "a"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		var document strings.Builder
		var decoded string
		if render.JSON(&document, text) != nil || json.Unmarshal([]byte(document.String()), &decoded) != nil || utf8.ValidString(text) && decoded != text {
			t.Fatalf("JSON %s is not the text", &document)
		}
		style := verbs.Style{FullPaths: true}
		out := document.String() +
			style.Result(retrieve.Result{Fragments: []retrieve.Fragment{{Repo: text, Path: text, Symbol: text, Content: text, Copies: []retrieve.Location{{Path: text}}}}}) +
			style.Outlines(retrieve.Outlines{Files: []retrieve.FileOutline{{Path: text, Symbols: []retrieve.Symbol{{Name: text, Parent: text}}}}}) +
			status.Repos([]retrieve.Repo{{Root: text, Error: text, SkippedFiles: []retrieve.SkippedFile{{Path: text}}}}, false)
		if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Fatalf("unsafe: %q", out)
		}
	})
}
