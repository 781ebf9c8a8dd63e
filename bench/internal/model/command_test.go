package model_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/bench/internal/model"
	"github.com/codeindex-go/indexer/bench/internal/model/mine/minetest"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return data
}

func run(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	command := model.Command()
	command.SetArgs(args)
	command.SetOut(&out)
	command.SetErr(io.Discard)
	err := command.ExecuteContext(t.Context())
	return out.String(), err
}

// randomTeacher writes a BERT with no layer, which knows words but not how they are related.
func randomTeacher(t *testing.T) string {
	const width = 64
	dir := testmodel.Dir(t)
	var tokenizer struct {
		Model struct{ Vocab map[string]int }
	}
	check(t, json.Unmarshal(read(t, dir, "tokenizer.json"), &tokenizer))
	header, random := map[string]any{}, rand.New(rand.NewPCG(1, 1))
	var data []byte
	add := func(name string, rows int, value func() float64) {
		start := len(data)
		for range rows * width {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value())))
		}
		header["embeddings."+name] = map[string]any{"dtype": "F32", "data_offsets": []int{start, len(data)}}
	}
	add("word_embeddings.weight", len(tokenizer.Model.Vocab), random.NormFloat64)
	add("LayerNorm.weight", 1, func() float64 { return 1 })
	for _, name := range []string{"LayerNorm.bias", "position_embeddings.weight", "token_type_embeddings.weight"} {
		add(name, 10, func() float64 { return 0 })
	}
	encoded, err := json.Marshal(header)
	check(t, err)
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded...)
	check(t, os.WriteFile(filepath.Join(dir, "model.safetensors"), append(file, data...), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"hidden_size":64,"intermediate_size":64,"num_attention_heads":1}`), 0o600))
	return dir
}

// project has comments that share no word with their code, so only training can connect the two.
func project(seed uint64) map[string]string {
	said := strings.Fields("account address balance channel circle customer email graph image invoice matrix payment")
	coded := strings.Fields("buffer checksum column delta disk flush hash lock node pool socket stack")
	random, source := rand.New(rand.NewPCG(seed, 0)), "package p\n"
	for i := range 150 {
		p := random.Perm(len(said))
		source += fmt.Sprintf("\n// Every %s %s %s.\nfunc F%d() {\n\tuse(%s)\n\tuse(%s)\n\tuse(%s)\n\tuse(everywhere, only%c)\n}\n",
			said[p[0]], said[p[1]], said[p[2]], i, coded[p[0]], coded[p[1]], coded[p[2]], 'a'+rune(seed))
	}
	return map[string]string{"p.go": source}
}

// vectorsTop10 reads a report's first score of that kind.
func vectorsTop10(t *testing.T, report, name string) (top10 float64) {
	t.Helper()
	_, row, _ := strings.Cut(report, "| "+name+" | Doc comments | ")
	_, err := fmt.Sscanf(row, "%d | %f %f", new(int), new(float64), &top10)
	check(t, err)
	return top10
}

func TestTrainingLearnsRelatedWordsAndKeepsOnlySharedOnes(t *testing.T) {
	work, list := t.TempDir(), ""
	for i, mark := range []string{"held-out", "", "", "", "", "", "", "", ""} {
		r := minetest.New(t).Commit("Start", project(uint64(i)))
		list += fmt.Sprintln(r.URL, r.Revision, "MIT", mark)
	}
	check(t, os.WriteFile(filepath.Join(work, "list"), []byte(list), 0o600))
	teacher, folder := randomTeacher(t), filepath.Join(work, "trained")
	bench := func(args ...string) string {
		t.Helper()
		out, err := run(t, append(args, "--work", work, "--list", filepath.Join(work, "list"), "--teacher", teacher)...)
		check(t, err)
		return out
	}

	bench("train", "--out", filepath.Join(work, "first"))
	bench("train", "--out", filepath.Join(work, "second"))
	if !bytes.Equal(read(t, work, "first"), read(t, work, "second")) {
		t.Error("the same input gave other bytes")
	}
	if tokens := string(read(t, folder, "tokenizer.json")); !strings.Contains(tokens, `"everywhere"`) || strings.Contains(tokens, `"only`) {
		t.Errorf("want the word that all repositories share, and none that only one has: %s", tokens)
	}

	report := bench("ablate", "untrained", "same") + bench("measure", folder)
	before, after, loaded := vectorsTop10(t, report, "untrained"), vectorsTop10(t, report, "same"), vectorsTop10(t, report, folder)
	if after < before+0.3 || math.Abs(after-loaded) > 0.03 {
		t.Errorf("want a gain from training, which the written model keeps:\n%s", report)
	}
}

func TestBadInputNamesItsCure(t *testing.T) {
	work := t.TempDir()
	bad, empty := filepath.Join(work, "bad"), filepath.Join(work, "empty")
	check(t, os.WriteFile(bad, []byte("a-url a-revision\n"), 0o600))
	check(t, os.WriteFile(empty, nil, 0o600))
	for want, args := range map[string][]string{
		"--work":        {"train"},
		"a licence":     {"train", "--work", work, "--list", bad},
		"--out":         {"train", "--work", work, "--list", empty},
		"no repository": {"train", "--work", work, "--list", empty, "--out", filepath.Join(work, "out")},
		"--questions":   {"measure", "builtin", "--work", work, "--list", empty},
		"--share":       {"ablate", "same", "--work", work, "--list", empty, "--share", "2"},
	} {
		if _, err := run(t, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}

func TestCommittedListIsLargeAndPinned(t *testing.T) {
	training, heldOut, err := model.ParseList(string(read(t, "repositories.txt")))
	check(t, err)
	if len(training) < 100 || len(heldOut) == 0 {
		t.Errorf("%d repositories to train on, and %d held out", len(training), len(heldOut))
	}
	questions := strings.ToLower(string(read(t, "../../testdata/questions/train.jsonl")) + string(read(t, "../../testdata/questions/avoid.jsonl")))
	for _, r := range training {
		if len(r.Revision) != 40 || strings.Contains(questions, strings.ToLower(strings.TrimPrefix(r.URL, "https://github.com/"))) {
			t.Errorf("%v has no full revision, or questions are asked about it", r)
		}
	}
}
