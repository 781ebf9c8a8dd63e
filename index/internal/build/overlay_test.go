package build_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/index/internal/build"
	"github.com/codeindex-go/indexer/index/internal/build/quarantine"
	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/format/segment"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func registers(prefix string, size int) []byte {
	var src []byte
	for n := 0; len(src) < size; n++ {
		src = fmt.Appendf(src, "#define %-90s 0x%08XL\n", fmt.Sprintf("%s_PORT%d_CONTROL__ENABLE_MASK", prefix, n), n)
	}
	return src
}

func emptySnapshot(t testing.TB) snapshot.View {
	snap, err := snapshot.Open(nil, manifest.Empty(t.TempDir()))
	must(t, err)
	t.Cleanup(snap.Release)
	return snapshot.View{Snapshot: snap, Tree: &tree.Tree{Root: snap.Root}}
}

func textOf(view snapshot.View, path string) []byte {
	src, _ := view.Tree.Buffer(path)
	return src
}

func TestTablesOverlayAnOverlay(t *testing.T) {
	suspects := quarantine.Read("")
	unsaved := map[string][]byte{"main.c": []byte("int main(void)\n{\n}\n")}
	base, _, err := build.Overlay(t.Context(), emptySnapshot(t), unsaved, text.DefaultSize, nil, suspects)
	must(t, err)
	tables := map[string][]byte{"a.h": registers("A", 1<<20+1), "b.h": registers("B", 100), "noise.h": make([]byte, 100)}
	snap, warnings, err := build.OverlayTables(t.Context(), base, tables, suspects)
	must(t, err)
	base.Release()
	defer snap.Release()
	if len(warnings) != 1 || !strings.Contains(warnings[0], "noise.h is not searched: binary") {
		t.Errorf("got the warnings %q", warnings)
	}
	for path, name := range map[string]string{"main.c": "main", "a.h": "A_PORT0_CONTROL__ENABLE_MASK", "b.h": "B_PORT0_CONTROL__ENABLE_MASK"} {
		id, ok := snap.Find(path)
		if !ok {
			t.Fatalf("%s is missing", path)
		}
		file := snap.File(id)
		if got := snap.Part(file.Segment).Segment.Symbols(file.Entry)[0].Name; got != name || !bytes.Contains(textOf(snap, path), []byte(name)) {
			t.Errorf("%s defines %s, and has %d bytes of text", path, got, len(textOf(snap, path)))
		}
	}
}

func TestATableOverlaidForANameKeepsItsWholeDefinition(t *testing.T) {
	array := "static const int weights[] = {\n" + strings.Repeat("\t1, 2, 3, 4, 5, 6, 7, 8,\n", 500) + "};\n"
	tables := map[string][]byte{"a.h": slices.Concat(registers("A", 50_000), []byte(array), registers("B", 50_000))}
	snap, _, err := build.OverlayTables(t.Context(), emptySnapshot(t), tables, quarantine.Read(""), "weights")
	must(t, err)
	defer snap.Release()
	seg, kept := snap.Parts[0].Segment, ""
	for row := range seg.Rows() {
		kept += string(textOf(snap, "a.h")[seg.Fragment(row).StartByte:seg.Fragment(row).EndByte]) + "\n"
	}
	defined := slices.ContainsFunc(seg.Symbols(0), func(s segment.Symbol) bool { return s.Name == "weights" && s.EndLine-s.StartLine == 501 })
	if !strings.Contains(kept, array) || len(kept) > len(array)+4000 || !defined {
		t.Errorf("kept %d bytes for an array of %d; defined: %v", len(kept), len(array), defined)
	}
}

func TestATableIsReadOnce(t *testing.T) {
	root := t.TempDir()
	must(t, os.WriteFile(filepath.Join(root, "a.h"), registers("A", 1<<20+1), 0o600))
	walker, err := walk.New(root, walk.Options{})
	must(t, err)
	m, files := manifest.Empty(root), &tree.Tree{Root: root, Walker: walker}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) { // a file just written is read until its Stat can be trusted
		plan, err := build.Diff{Tree: files, Manifest: m}.Plan(t.Context())
		must(t, err)
		if len(plan.Read) == 0 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("every sync reads the table")
		}
		outcome, err := build.Job{
			Pool: pool.New(t.TempDir(), pool.Pool{}.Disk, segment.FullRows), Manifest: m, Slots: build.NewSlots(1),
			Wanted: new(atomic.Pointer[string]), Tree: files, Tracker: new(report.Tracker),
		}.Run(t.Context(), plan.Read)
		must(t, err)
		m = m.With(outcome.Changes)
	}
	if id, ok := m.Find("a.h"); !ok || m.File(id).Skip != text.SkipTable {
		t.Error("the table is not recorded as one")
	}
}

func BenchmarkOverlayTables(b *testing.B) {
	base, tables := emptySnapshot(b), map[string][]byte{"a.h": registers("A", 16e6)}
	b.SetBytes(16e6)
	for b.Loop() {
		snap, _, err := build.OverlayTables(b.Context(), base, tables, quarantine.Read(""), "A_PORT7_CONTROL__ENABLE_MASK")
		must(b, err)
		snap.Release()
	}
}
