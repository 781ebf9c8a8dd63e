package embed

import (
	_ "embed"
	"encoding/binary"
	"fmt"
)

// Builtin is the name of the default model, a static model of source code that is
// part of this package. It needs no network and no file.
const Builtin = "builtin"

// builtinModel is a compiled model, which `bench model train` writes. It is used
// where it lies, so only the pages that a text needs are ever read from disk. It is
// not a string, because the linker does not align those.
//
//go:embed builtin/model.bin
var builtinModel []byte

// openBuiltin skips the checksum, which would read every page. A test checks it.
func openBuiltin() (*Static, error) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return nil, fmt.Errorf("%w: the built-in model needs a little-endian processor; name another model", ErrUnavailable)
	}
	m, err := viewCompiled(builtinModel[preambleSize:])
	if err != nil {
		return nil, err
	}
	m.info.Name = Builtin
	return m, nil
}
