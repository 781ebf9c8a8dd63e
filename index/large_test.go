package index_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestLargeSourceIsIndexedAndHugeTablesAreNot(t *testing.T) {
	ix := build(t, files{
		"large.go": largeSource(), "large.json": largeSource(), "registers.h": strings.Repeat("#define PORT_ENABLE_MASK 0x00000001L\n", 40_000),
	})
	skipped := func() (reasons []string) {
		list, err := ix.Skipped(t.Context())
		check(t, err)
		for _, file := range list {
			reasons = append(reasons, file.Path+" "+strings.Split(file.Reason, ":")[0])
		}
		return reasons
	}
	equal(t, "left out", skipped(), []string{"large.json oversized", "registers.h " + text.SkipTable})
	write(t, ix.Root(), files{"large.go": "// Edited since the sync.\n" + largeSource()})
	result := search(t, ix, retrieve.Query{Text: "Large700", Limit: 1})
	equal(t, "the symbol, and warnings", append(result.Warnings, result.Fragments[0].Symbol), []string{"Large700"})
	trueToDisk(t, result)

	write(t, ix.Root(), files{".indexer.toml": `max_file_size = "1MiB"`})
	mustSync(t, ix)
	equal(t, "under a set limit", skipped(), []string{"large.go oversized", "large.json oversized", "registers.h oversized"})
}

func TestAFileWithMoreFragmentsThanASegment(t *testing.T) {
	if testing.Short() {
		t.Skip("cuts 70,000 functions")
	}
	var src strings.Builder
	for n := range 70_000 {
		fmt.Fprintf(&src, "func Step%d() {\n\trun()\n}\n", n)
	}
	ix := build(t, files{"a.go": marker("quokka"), "steps.go": src.String(), "z.go": marker("wombat")}, index.WithWorkers(1))
	result := search(t, ix, retrieve.Query{Text: "Step69999", Limit: 1})
	equal(t, "the last function", result.Fragments[0].Symbol, "Step69999")
	trueToDisk(t, result)
	equal(t, "its neighbour", holders(t, ix, "wombat"), []string{"z.go"})
	faults, err := ix.Verify(t.Context())
	check(t, err)
	equal(t, "faults", faults, nil)
}
