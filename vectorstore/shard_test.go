package vectorstore_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/vectorstore"
)

func TestCodesKeepTheDirection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dim := rapid.OneOf(rapid.IntRange(1, 4096), rapid.SampledFrom([]int{1, 256, 384, 768, 3968, 4096})).Draw(t, "dim")
		r := seeded(rapid.Uint64().Draw(t, "seed"))
		v := gaussian(r, dim)
		switch rapid.IntRange(0, 3).Draw(t, "kind") {
		case 1: // one dominant coordinate
			v[r.IntN(dim)] = 50
		case 2: // all alike
			v = slices.Repeat([]float32{1}, dim)
		case 3:
			clear(v[1:])
		}
		size := rapid.SampledFrom([]float32{1, 1e-36, 1e36}).Draw(t, "size")
		for i := range v {
			v[i] *= size
		}
		shard := shardOf(t, dim, [][]float32{v})
		got, err := shard.Vector([]float32{7}, 0)
		if err != nil || len(got) != 1+dim || got[0] != 7 {
			t.Fatalf("Vector appended %d values, %v", len(got)-1, err)
		}
		if c := cosine(v, got[1:]); !(c > 0.998) {
			t.Errorf("decoded at cosine %v", c)
		}
		if score, err := vectorfile.NewScorer(v).Score(shard, 0); err != nil || !(score > 0.998 && score < 1.00001) {
			t.Errorf("scores %v against itself, %v", score, err)
		}
	})
}

func TestCodeSizes(t *testing.T) {
	for dim, want := range map[int]int{-1: 0, 0: 0, 1: 100, 256: 196, 384: 292, 768: 580, 4096: 3076, 4097: 0} {
		if got := vectorfile.CodeSize(dim); got != want {
			t.Errorf("CodeSize(%d) = %d, want %d", dim, got, want)
		}
	}
}

func TestQuantizeAppendsWithoutAllocating(t *testing.T) {
	for _, dim := range []int{256, 1536} {
		v := gaussian(seeded(1), dim)
		want := vectorfile.Quantize([]byte{9}, v)
		dirty := bytes.Repeat([]byte{9}, len(want))
		if n := testing.AllocsPerRun(10, func() { vectorfile.Quantize(dirty[:1], v) }); n != 0 || !bytes.Equal(dirty, want) {
			t.Errorf("%d dimensions: %v allocations; same code in a used buffer: %v", dim, n, bytes.Equal(dirty, want))
		}
	}
}

// A change to these bytes needs a new format version: stored codes would mean something else.
func TestFormatIsStable(t *testing.T) {
	for dim, want := range map[int]string{5: "ea005f2f2b2aaad9", 256: "9692747269061cea", 384: "10188fb81acd9481"} {
		v := make([]float32, dim)
		for i := range v {
			v[i] = float32(i*i%23 - 9)
		}
		sum := sha256.Sum256(encode(t, dim, [][]float32{v, nil, make([]float32, dim)}))
		if got := fmt.Sprintf("%x", sum[:8]); got != want {
			t.Errorf("%d dimensions: got %s, want %s", dim, got, want)
		}
	}
}

func TestRowsMoveBetweenShardsWithoutLoss(t *testing.T) {
	vectors := gaussians(seeded(2), 130, 100)
	vectors[0], vectors[64], vectors[129] = nil, make([]float32, 100), nil
	data := encode(t, 100, vectors)
	shard, _ := mapped(t, data)
	if want := bitmap(130, func(row int) bool { return vectors[row] != nil }); !slices.Equal(shard.Present(), want) {
		t.Errorf("Present = %x, want %x", shard.Present(), want)
	}
	w := vectorfile.NewWriter(shard.Dimension())
	w.Add(vectorfile.Quantize(nil, vectors[1]))
	w.Add([]byte("wrong"))
	w.Reset()
	for row := range shard.Len() {
		code, err := shard.Code(nil, row)
		if err != nil || !bytes.Equal(code, vectorfile.Quantize(nil, vectors[row])) {
			t.Fatalf("row %d: another code, %v", row, err)
		}
		w.Add(code)
	}
	if w.Len() != 130 || !bytes.Equal(written(t, w), data) {
		t.Error("the copy differs")
	}
}

func TestVectorsWithoutDirectionNeverMatch(t *testing.T) {
	shard := shardOf(t, 2, [][]float32{{0, 0}, {1, float32(math.NaN())}, {1, float32(math.Inf(1))}, nil})
	query := []float32{1, 1}
	if hits := mustSearch(t, vectorstore.Flat{}, query, whole(shard), 4); len(hits) != 0 || shard.Present()[0] != 0b111 {
		t.Errorf("hits %v, present %b", hits, shard.Present())
	}
	for row, want := range [][]float32{{0, 0}, {0, 0}, {0, 0}, nil} {
		v, errVector := shard.Vector(nil, row)
		score, errScore := vectorfile.NewScorer(query).Score(shard, row)
		if err := errors.Join(errVector, errScore); err != nil || score != 0 || !slices.Equal(v, want) {
			t.Errorf("row %d: vector %v, score %v, %v", row, v, score, err)
		}
	}
}

func TestWriterRefusesWhatItCannotStore(t *testing.T) {
	for dim, cause := range map[int]string{0: "0 dimensions", 5000: "5000 dimensions", 256: "row 1 has 100 bytes"} {
		w := vectorfile.NewWriter(dim)
		w.Add(nil)
		w.Add(vectorfile.Quantize(nil, []float32{1}))
		if n, err := w.WriteTo(io.Discard); n != 0 || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error that says %q; wrote %d bytes, %v", cause, n, err)
		}
	}
}

func TestReadingARowReportsErrors(t *testing.T) {
	vectors := gaussians(seeded(3), 500, 128)
	data := encode(t, 128, vectors)
	data[len(data)-10] ^= 1
	shard, path := mapped(t, data)
	read := func(row int) []error {
		_, errCode := shard.Code(nil, row)
		_, errVector := shard.Vector(nil, row)
		_, errScore := vectorfile.NewScorer(vectors[0]).Score(shard, row)
		return []error{errCode, errVector, errScore}
	}
	if err := errors.Join(read(0)...); err != nil {
		t.Errorf("a sound row of a damaged shard: %v", err)
	}
	if slices.Contains(append(read(-1), read(500)...), nil) {
		t.Error("read a row out of range")
	}
	for _, err := range append(read(499), shard.Verify()) {
		if !errors.Is(err, blockfile.ErrChecksum) || !strings.Contains(err.Error(), path) {
			t.Errorf("a damaged row: %v", err)
		}
	}
	if err := errors.Join(shard.Close(), shard.Close()); err != nil {
		t.Fatal(err)
	}
	for _, err := range append(read(0), shard.Verify()) {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("a closed shard: %v", err)
		}
	}
	if _, err := vectorfile.Open(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

// forge wraps any sections in sound checksums, which a fuzzer would never find by itself.
func forge(t testing.TB, dim, rows uint32, sections ...[]byte) []byte {
	t.Helper()
	header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, dim), rows)
	var out bytes.Buffer
	if _, err := blockfile.Write(&out, blockfile.Format{Kind: "vect", Version: 1}, append([][]byte{header}, sections...)...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestMalformedShardsAreRefused(t *testing.T) {
	word := func(w uint64) []byte { return binary.LittleEndian.AppendUint64(nil, w) }
	signs, detail := make([]byte, 16), make([]byte, 84)
	fromBytes(t, forge(t, 8, 1, word(1), word(0), signs, detail))
	for name, data := range map[string][]byte{
		"no dimension":       forge(t, 0, 0, nil, nil, nil, nil),
		"too many rows":      forge(t, 8, math.MaxUint32, word(1), word(0), signs, detail),
		"short detail":       forge(t, 8, 1, word(1), word(0), signs, detail[1:]),
		"short bitmap":       forge(t, 8, 1, nil, word(0), signs, detail),
		"bit past the end":   forge(t, 8, 1, word(3), word(0), signs, detail),
		"absent but nonzero": forge(t, 8, 1, word(0), word(1), signs, detail),
		"missing section":    forge(t, 8, 1, word(1), word(0), signs),
	} {
		if _, err := vectorfile.FromBytes(data); !errors.Is(err, blockfile.ErrMalformed) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzFromBytes(f *testing.F) {
	bits := []byte{3, 0, 0, 0, 0, 0, 0, 0}
	f.Add(uint32(8), uint32(2), bits, bits, bytes.Repeat([]byte{0x5a}, 32), bytes.Repeat([]byte{0x3a}, 168))
	f.Add(uint32(8), uint32(2), bits, bits, make([]byte, 32), bytes.Repeat([]byte{0xff}, 168))
	f.Add(uint32(0), uint32(0), bits, bits, bits, encode(f, 3, [][]float32{{1, 2, 3}, nil}))
	f.Fuzz(func(t *testing.T, dim, rows uint32, present, nonzero, signs, detail []byte) {
		for _, data := range [][]byte{forge(t, dim, rows, present, nonzero, signs, detail), detail} {
			shard, err := vectorfile.FromBytes(data)
			if err == nil {
				err = shard.Verify()
			}
			if errors.Is(err, blockfile.ErrDamaged) || errors.Is(err, blockfile.ErrNewer) {
				continue
			}
			if err != nil {
				t.Fatalf("untyped error: %v", err)
			}
			for row := range shard.Len() {
				v, err := shard.Vector(nil, row)
				if err != nil || slices.ContainsFunc(v, func(x float32) bool { return !(x >= -1.001 && x <= 1.001) }) {
					t.Fatalf("row %d: %v, %v", row, v, err)
				}
			}
			for _, hit := range mustSearch(t, vectorstore.Flat{}, gaussian(seeded(1), shard.Dimension()), whole(shard), 5) {
				if score := float64(hit.Score); hit.Row >= shard.Len() || math.IsNaN(score) || math.IsInf(score, 0) {
					t.Fatalf("hit %v among %d rows", hit, shard.Len())
				}
			}
		}
	})
}
