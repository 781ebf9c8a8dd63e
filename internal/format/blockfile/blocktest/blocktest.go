// Package blocktest lets a fuzzer change a container's content behind sound checksums.
package blocktest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// Fuzz replaces one section of the sound container at a time, seals it again,
// and passes it to read. The only error that read may return is damage.
func Fuzz(f *testing.F, sound []byte, read func(t *testing.T, data []byte) error) {
	format := blockfile.Format{Kind: string(sound[4:8]), Version: binary.LittleEndian.Uint32(sound[8:])}
	file, err := blockfile.FromBytes("seed", sound, format)
	if err != nil {
		f.Fatal(err)
	}
	sections := make([][]byte, binary.LittleEndian.Uint32(sound[12:]))
	for i := range sections {
		section := file.Section(i)
		sections[i] = section
		for _, seed := range [][]byte{section, nil, section[:len(section)/2], bytes.Repeat([]byte{0xff}, len(section)), make([]byte, len(section))} {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		changed := append([][]byte{}, sections...)
		changed[int(which)%len(changed)] = content
		var sealed bytes.Buffer
		if _, err := blockfile.Write(&sealed, format, changed...); err != nil {
			t.Fatal(err)
		}
		err := func() (err error) {
			defer blockfile.Guard(&err)()
			return read(t, sealed.Bytes())
		}()
		if err != nil && (!errors.Is(err, blockfile.ErrDamaged) || bytes.Equal(sealed.Bytes(), sound)) {
			t.Fatal(err)
		}
	})
}
