package schema

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/segment"
)

// ErrDamaged matches errors about documents that are missing or do not fit together.
var ErrDamaged = errors.New("the cluster's copy of a repository is not whole")

var recordFormat = blockfile.Format{Kind: "clus", Version: 1}

// The sections of a record.
const (
	segmentSection = iota
	keysSection
	bornSection
	pathSection
	languageSection
)

// Record is what a file's document knows of the file. It alone has line numbers,
// so a fragment that only moves keeps its document.
type Record struct {
	Path, Language string
	// Segment has one entry. Its accessors panic on damage, for [blockfile.Guard] to catch.
	*segment.Segment
	// Keys and Born identify the document of each row. Equal rows share one.
	Keys, Born []uint64
}

func (r *Record) encode(encodedSegment []byte) ([]byte, error) {
	var out bytes.Buffer
	_, err := blockfile.Write(&out, recordFormat, encodedSegment, blockfile.Bytes(r.Keys), blockfile.Bytes(r.Born), []byte(r.Path), []byte(r.Language))
	return out.Bytes(), err
}

// DecodeRecord reads the field record of a file's document. It keeps data.
func DecodeRecord(data []byte) (*Record, error) {
	r, err := decodeRecord(data)
	if err != nil {
		return nil, Damaged("%v", err)
	}
	return r, nil
}

func decodeRecord(data []byte) (_ *Record, err error) {
	defer blockfile.Guard(&err)()
	file, err := blockfile.FromBytes("a file's record", data, recordFormat)
	if err != nil {
		return nil, err
	}
	r := &Record{
		Path: string(file.Section(pathSection)), Language: string(file.Section(languageSection)),
		Keys: blockfile.Column[uint64](file, keysSection), Born: blockfile.Column[uint64](file, bornSection),
	}
	if r.Segment, err = segment.FromBytes(file.Section(segmentSection)); err != nil {
		return nil, err
	}
	if r.Entries() != 1 || len(r.Keys) != r.Rows() || len(r.Born) != r.Rows() {
		file.Malformed("columns differ in length")
	}
	return r, nil
}

// FragmentID returns the ID of a row's document.
func (r *Record) FragmentID(repo string, row int) string {
	return FragmentID(repo, int64(r.Born[row]), FileKey(repo, r.Path), int64(r.Keys[row]))
}

// Damaged returns an error that matches [ErrDamaged].
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w (%s); remove it with `indexer forget NAME --remote URL`, and publish it again", ErrDamaged, fmt.Sprintf(format, args...))
}
