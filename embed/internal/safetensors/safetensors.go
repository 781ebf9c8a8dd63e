// Package safetensors reads and writes the safetensors format: the length of a
// JSON header, the header, and little-endian arrays.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// PrefixSize is the number of bytes that [HeaderSize] needs.
const PrefixSize = 8

const (
	maxHeader = 100 << 20 // the format's own limit
	maxBytes  = 1 << 46   // keeps sums and products of sizes from overflowing
)

var errTruncated = errors.New("the file is truncated")

var elementSize = map[string]int64{
	"F64": 8, "F32": 4, "F16": 2, "BF16": 2, "I64": 8, "I32": 4, "I16": 2, "I8": 1, "U64": 8, "U32": 4, "U16": 2, "U8": 1,
}

// A Tensor is one array of a file.
type Tensor struct {
	DType string  `json:"dtype"`
	Shape []int64 `json:"shape"`
	// Offsets are where Data starts and ends. A header counts them from its own
	// end; [ParseHeader] returns them from the start of the file.
	Offsets [2]int64 `json:"data_offsets"`
	Data    []byte   `json:"-"`
}

// HeaderSize returns how many bytes of the file [ParseHeader] needs.
func HeaderSize(prefix []byte) (int64, error) {
	if len(prefix) < PrefixSize {
		return 0, errTruncated
	}
	size := binary.LittleEndian.Uint64(prefix)
	if size > maxHeader {
		return 0, errors.New("not a safetensors file")
	}
	return PrefixSize + int64(size), nil
}

// ParseHeader describes, from the start of a file, its numeric tensors.
func ParseHeader(data []byte) (map[string]Tensor, error) {
	size, err := HeaderSize(data)
	if err != nil {
		return nil, err
	}
	if size > int64(len(data)) {
		return nil, errTruncated
	}
	var header map[string]json.RawMessage
	if err := json.Unmarshal(data[PrefixSize:size], &header); err != nil {
		return nil, fmt.Errorf("not a safetensors file: %w", err)
	}
	delete(header, "__metadata__")
	tensors := make(map[string]Tensor, len(header))
	for name, raw := range header {
		var t Tensor
		if err := json.Unmarshal(raw, &t); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		bytes, known := elementSize[t.DType]
		if !known {
			continue
		}
		for _, n := range t.Shape {
			if n < 0 || n > maxBytes/max(bytes, 1) {
				return nil, fmt.Errorf("tensor %q has the impossible shape %v", name, t.Shape)
			}
			bytes *= n
		}
		if t.Offsets[0] < 0 || t.Offsets[0] > maxBytes || t.Offsets[1] != t.Offsets[0]+bytes {
			return nil, fmt.Errorf("the offsets of tensor %q do not fit its shape", name)
		}
		t.Offsets = [2]int64{t.Offsets[0] + size, t.Offsets[1] + size}
		tensors[name] = t
	}
	return tensors, nil
}

// Parse returns the numeric tensors of a whole file. Their Data is not copied.
func Parse(data []byte) (map[string]Tensor, error) {
	tensors, err := ParseHeader(data)
	if err != nil {
		return nil, err
	}
	for name, t := range tensors {
		if t.Offsets[1] > int64(len(data)) {
			return nil, errTruncated
		}
		t.Data = data[t.Offsets[0]:t.Offsets[1]]
		tensors[name] = t
	}
	return tensors, nil
}

// Marshal returns the file that holds tensors, in the order of their names.
func Marshal(tensors map[string]Tensor) ([]byte, error) {
	var body []byte
	placed := make(map[string]Tensor, len(tensors))
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		t.Offsets = [2]int64{int64(len(body)), int64(len(body) + len(t.Data))}
		placed[name] = t
		body = append(body, t.Data...)
	}
	header, err := json.Marshal(placed)
	if err != nil {
		return nil, err
	}
	for len(header)%8 != 0 {
		header = append(header, ' ')
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, body), nil
}

// Len returns the number of elements.
func (t Tensor) Len() int { return len(t.Data) / int(elementSize[t.DType]) }

// Read fills dst with the elements from index first on.
func (t Tensor) Read(dst []float32, first int) {
	size := int(elementSize[t.DType])
	decode := decoders[t.DType]
	for i := range dst {
		dst[i] = decode(t.Data[(first+i)*size:])
	}
}

var le = binary.LittleEndian

var decoders = map[string]func([]byte) float32{
	"F64":  func(b []byte) float32 { return float32(math.Float64frombits(le.Uint64(b))) },
	"F32":  func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) },
	"F16":  func(b []byte) float32 { return fromHalf(le.Uint16(b)) },
	"BF16": func(b []byte) float32 { return math.Float32frombits(uint32(le.Uint16(b)) << 16) },
	"I64":  func(b []byte) float32 { return float32(int64(le.Uint64(b))) },
	"I32":  func(b []byte) float32 { return float32(int32(le.Uint32(b))) },
	"I16":  func(b []byte) float32 { return float32(int16(le.Uint16(b))) },
	"I8":   func(b []byte) float32 { return float32(int8(b[0])) },
	"U64":  func(b []byte) float32 { return float32(le.Uint64(b)) },
	"U32":  func(b []byte) float32 { return float32(le.Uint32(b)) },
	"U16":  func(b []byte) float32 { return float32(le.Uint16(b)) },
	"U8":   func(b []byte) float32 { return float32(b[0]) },
}

func fromHalf(h uint16) float32 {
	bits := uint32(h&0x8000)<<16 | uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 {
		return math.Float32frombits(bits | 0x7f800000)
	}
	// The factor moves the exponent's bias from 15 to 127, subnormals included.
	return math.Float32frombits(bits) * 0x1p112
}

// Quantize writes row to dst as I8, and returns the factor that restores it.
func Quantize(dst []int8, row []float32) (scale float32) {
	var largest float32
	for _, x := range row {
		largest = max(largest, x, -x)
	}
	if largest > 0 {
		factor := math.MaxInt8 / float64(largest)
		for i, x := range row {
			dst[i] = int8(math.RoundToEven(float64(x) * factor))
		}
	}
	return largest / math.MaxInt8
}
