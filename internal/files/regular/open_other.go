//go:build !unix

package regular

import (
	"errors"
	"os"
)

func openRegular(abs string) (*os.File, error) {
	info, err := os.Lstat(abs)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if info.Mode().Type()&^os.ModeIrregular != 0 {
		return nil, ErrNotRegular
	}
	file, err := os.Open(abs)
	return file, errors.Unwrap(err)
}
