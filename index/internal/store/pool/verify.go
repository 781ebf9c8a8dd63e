package pool

import (
	"errors"
	"io/fs"
	"os"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

// Verify checks every byte of a segment, and of its sidecar for a model if it has one.
func (p *Pool) Verify(id uint64, model string) (segmentErr, vectorsErr error) {
	vectorsErr = verifyFile(p.vectorsPath(id, model), vectorfile.Open)
	if errors.Is(vectorsErr, fs.ErrNotExist) {
		vectorsErr = nil
	}
	return verifyFile(p.segmentPath(id), segment.Open), vectorsErr
}

// verifyFile uses a mapping of its own, so that the pages do not stay resident.
func verifyFile[T interface {
	Verify() error
	Close() error
}](path string, open func(string) (T, error)) error {
	file, err := open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Verify(), file.Close())
}

// Purge verifies a segment and its sidecar, and deletes whichever is damaged.
// It returns the damage, and whether the segment itself can be used.
func (p *Pool) Purge(id uint64, model string) (damage []error, sound bool, err error) {
	segmentErr, vectorsErr := p.Verify(id, model)
	for path, fault := range map[string]error{p.segmentPath(id): segmentErr, p.vectorsPath(id, model): vectorsErr} {
		switch {
		case fault == nil:
		case errors.Is(fault, fs.ErrNotExist):
			damage = append(damage, fault)
		case errors.Is(fault, blockfile.ErrDamaged):
			damage = append(damage, fault)
			if err := remove(path); err != nil {
				return nil, false, err
			}
		default:
			return nil, false, fault
		}
	}
	return damage, segmentErr == nil, nil
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
