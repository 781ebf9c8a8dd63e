package embed

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/edsrzf/mmap-go"
	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/embed/internal/sections"
	"github.com/codeindex-go/indexer/embed/internal/tokenizer"
	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/model/hub"
)

// A compiled model is a file that is used in place: the magic, a checksum of
// all that follows the preamble, and sections for a compiledHeader, the
// tokenizer, the table's tokens and its rows. If queries have their own weights,
// those tokens follow the others in the same section.
const (
	compiledDir   = "compiled-v1"
	compiledMagic = "indexer model 1\n"
	preambleSize  = 64

	// vectorsVersion is part of each ID. Raise it when a text's vector changes.
	vectorsVersion = 1
	idLength       = 16

	// timestampTick is the coarsest resolution of a file system's times.
	timestampTick = 2 * time.Second
)

type compiledHeader struct {
	ID        string
	Dimension int
	MaxTokens int
	Pooling   pooling `json:",omitzero"`
}

// openStatic opens the compiled form of a static model, making it if need be.
func (l *loader) openStatic(files layout) (*Static, error) {
	id, err := l.identify(files)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(l.CacheDir, compiledDir)
	m, err := mapCompiled(dir, id)
	if err == nil {
		return m, nil
	}
	if errors.Is(err, errDamaged) {
		l.warn(fmt.Sprintf("%v; making it again", err))
	}
	// Whatever damaged the compiled file may have damaged its sources or their stamp.
	if id, err = l.restamp(files); err != nil {
		return nil, err
	}
	data, err := compile(files, id)
	if err != nil {
		return nil, err
	}
	if err := atomicfile.WriteFile(compiledPath(dir, id), data); err != nil {
		l.warn(fmt.Sprintf("the compiled model cannot be saved, so each start will be slower: %v", err))
	}
	if m, err = mapCompiled(dir, id); err != nil {
		return parseCompiled(data)
	}
	return m, nil
}

// identify returns the fingerprint of a model's files. A stamp file, named for
// their sizes and times, remembers it, so that a start reads none of them.
func (l *loader) identify(files layout) (string, error) {
	stamp, _, err := l.stampOf(files.files())
	if err != nil {
		return "", err
	}
	if id, err := os.ReadFile(stamp); err == nil && len(id) == idLength && len(bytes.Trim(id, "0123456789abcdef")) == 0 {
		return string(id), nil
	}
	return l.restamp(files)
}

func (l *loader) restamp(files layout) (string, error) {
	stamp, settled, err := l.stampOf(files.files())
	if err != nil {
		return "", err
	}
	id, err := fingerprint(files.files())
	if err == nil && settled {
		_ = atomicfile.WriteFile(stamp, []byte(id)) // Without it, the next start hashes the files again.
	}
	return id, err
}

// stampOf returns the path of the stamp for files. They are settled if any later
// edit is sure to change it.
func (l *loader) stampOf(paths []string) (stamp string, settled bool, err error) {
	h := xxh3.New()
	fmt.Fprintln(h, vectorsVersion)
	settled = true
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return "", false, err
		}
		fmt.Fprintln(h, path, info.Size(), info.ModTime().UnixNano())
		settled = settled && time.Since(info.ModTime()).Abs() > timestampTick
	}
	return filepath.Join(l.CacheDir, compiledDir, fmt.Sprintf("%016x.id", h.Sum64())), settled, nil
}

// fingerprint hashes the contents of files.
func fingerprint(paths []string) (string, error) {
	h := xxh3.New()
	fmt.Fprintln(h, vectorsVersion)
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return "", err
		}
		size, err := f.WriteTo(h)
		if err := errors.Join(err, f.Close()); err != nil {
			return "", err
		}
		fmt.Fprintln(h, size)
	}
	return fmt.Sprintf("%0*x", idLength, h.Sum64()), nil
}

func compile(files layout, id string) ([]byte, error) {
	for _, path := range files.files() {
		if err := hub.Verify(path); err != nil {
			return nil, err
		}
	}
	cfg, err := readConfig(files.config)
	if err != nil {
		return nil, err
	}
	compiledTokenizer, tok, err := readTokenizer(files.tokenizer)
	if err != nil {
		return nil, err
	}
	weights, err := os.ReadFile(files.weights)
	if err != nil {
		return nil, err
	}
	t, dimension, err := readTable(weights, tok.Size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.weights, err)
	}
	if tok.Unknown >= 0 {
		t.tokens[tok.Unknown].weight = 0
		if t.queryTokens != nil {
			t.queryTokens[tok.Unknown].weight = 0
		}
	}
	header, err := json.Marshal(compiledHeader{id, dimension, cfg.maxTokens(), cfg.Pooling})
	if err != nil {
		return nil, err
	}
	body := sections.Join(header, compiledTokenizer, sections.Bytes(slices.Concat(t.tokens, t.queryTokens)), sections.Bytes(t.rows))
	return slices.Concat(preambleOf(body), body), nil
}

func readTokenizer(path string) (compiled []byte, tok *tokenizer.Tokenizer, err error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	if compiled, err = tokenizer.Compile(source); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	tok, err = tokenizer.Open(compiled)
	return compiled, tok, err
}

func preambleOf(body []byte) []byte {
	preamble := make([]byte, preambleSize)
	binary.NativeEndian.PutUint64(preamble[copy(preamble, compiledMagic):], xxh3.Hash(body))
	return preamble
}

var errDamaged = errors.New("the compiled model is damaged")

func compiledPath(dir, id string) string { return filepath.Join(dir, id+".model") }

func mapCompiled(dir, id string) (*Static, error) {
	f, err := os.Open(compiledPath(dir, id))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	m, err := parseCompiled(data)
	if err != nil || m.info.ID != id {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.Name(), errDamaged), data.Unmap())
	}
	m.unmap = data.Unmap
	return m, nil
}

func parseCompiled(data []byte) (*Static, error) {
	if len(data) < preambleSize || !bytes.Equal(data[:preambleSize], preambleOf(data[preambleSize:])) {
		return nil, errDamaged
	}
	return viewCompiled(data[preambleSize:])
}

// viewCompiled uses the sections of a sound compiled model in place.
func viewCompiled(body []byte) (*Static, error) {
	parts, err := sections.Split(body, 4)
	if err != nil {
		return nil, err
	}
	var header compiledHeader
	if err := json.Unmarshal(parts[0], &header); err != nil {
		return nil, err
	}
	tok, err := tokenizer.Open(parts[1])
	if err != nil {
		return nil, err
	}
	terms := sections.View[term](parts[2])
	if len(terms) < tok.Size {
		return nil, errDamaged
	}
	return &Static{
		info:      Info{ID: header.ID, Dimension: header.Dimension},
		maxTokens: header.MaxTokens,
		pooling:   header.Pooling,
		tokenizer: tok,
		table:     table{terms[:tok.Size], terms[len(terms)-tok.Size:], sections.View[int8](parts[3]), strideOf(header.Dimension)},
	}, nil
}
