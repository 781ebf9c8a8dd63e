// Package regular opens a file only if it is a regular one.
package regular

import (
	"errors"
	"io/fs"
	"os"
)

// ErrNotRegular is why Open refuses a link, directory, pipe or device.
var ErrNotRegular = errors.New("not a regular file")

// Open opens a regular file for reading. It does not follow a final symbolic
// link and never waits on a pipe, either of which may have replaced the file
// since it was listed.
func Open(abs string) (*os.File, error) {
	file, err := openRegular(abs)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: abs, Err: err}
	}
	return file, nil
}
