package blockfile_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

var format = blockfile.Format{Kind: "test", Version: 3}

func encode(t testing.TB, format blockfile.Format, sections ...[]byte) []byte {
	t.Helper()
	var out bytes.Buffer
	if n, err := blockfile.Write(&out, format, sections...); err != nil || n != int64(out.Len()) {
		t.Fatalf("Write = %d, %v; wrote %d", n, err, out.Len())
	}
	return out.Bytes()
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

func read(f *blockfile.File, section, offset, size int) (err error) {
	defer blockfile.Guard(&err)()
	_ = bytes.Clone(f.Slice(section, offset, size))
	return nil
}

func TestSectionsRoundTrip(t *testing.T) {
	sections := [][]byte{noise(5), nil, noise(40000), noise(16384), blockfile.Bytes([]uint32{7, 9})}
	f, err := blockfile.FromBytes("x", encode(t, format, sections...), format)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range sections {
		if !bytes.Equal(f.Section(i), want) {
			t.Errorf("section %d differs", i)
		}
	}
	if got := blockfile.At[uint32](f, 4, 1); got != 9 {
		t.Errorf("At = %d, want 9", got)
	}
	if err := read(f, 0, 3, 3); !errors.Is(err, blockfile.ErrMalformed) {
		t.Errorf("reading past a section: %v", err)
	}
}

func TestEveryFlippedBitAndTruncationIsDamage(t *testing.T) {
	good := encode(t, format, noise(70), noise(100))
	check := func(data []byte) error {
		f, err := blockfile.FromBytes("x", data, format)
		if err != nil {
			return err
		}
		return f.Verify()
	}
	for i := range good {
		if err := check(good[:i]); !errors.Is(err, blockfile.ErrDamaged) {
			t.Fatalf("cut at %d: %v", i, err)
		}
		for bit := range 8 {
			bad := bytes.Clone(good)
			bad[i] ^= 1 << bit
			if err := check(bad); !errors.Is(err, blockfile.ErrDamaged) {
				t.Fatalf("bit %d of byte %d: %v", bit, i, err)
			}
		}
	}
}

func TestBlocksAreCheckedAtFirstUse(t *testing.T) {
	data := encode(t, format, noise(50000))
	data[len(data)-1] ^= 1
	f, err := blockfile.FromBytes("x", data, format)
	if err != nil {
		t.Fatal(err)
	}
	if err := read(f, 0, 0, 20000); err != nil {
		t.Errorf("sound blocks: %v", err)
	}
	if err := read(f, 0, 49990, 1); !errors.Is(err, blockfile.ErrChecksum) {
		t.Errorf("damaged block: %v", err)
	}
}

func TestNewerVersionAndOtherKindAreToldApart(t *testing.T) {
	_, err := blockfile.FromBytes("x", encode(t, blockfile.Format{Kind: "test", Version: 4}), format)
	if !errors.Is(err, blockfile.ErrNewer) || errors.Is(err, blockfile.ErrDamaged) {
		t.Errorf("newer version: %v", err)
	}
	_, err = blockfile.FromBytes("x", encode(t, blockfile.Format{Kind: "else", Version: 3}), format)
	if !errors.Is(err, blockfile.ErrMagic) {
		t.Errorf("other kind: %v", err)
	}
}

func TestFileShrinkingUnderItsMappingIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses to shrink a mapped file")
	}
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, encode(t, format, noise(200000)), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := blockfile.Open(path, format)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	if err := os.Truncate(path, 100); err != nil {
		t.Fatal(err)
	}
	if err := read(f, 0, 150000, 10); !errors.Is(err, blockfile.ErrFault) {
		t.Errorf("got %v, want a fault", err)
	}
}

func FuzzFromBytes(f *testing.F) {
	f.Add(encode(f, format, noise(70), noise(10)))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := blockfile.FromBytes("x", data, format)
		if err == nil {
			err = read(file, 1, 0, 5)
		}
		if err != nil && !errors.Is(err, blockfile.ErrDamaged) && !errors.Is(err, blockfile.ErrNewer) {
			t.Fatalf("untyped error: %v", err)
		}
	})
}
