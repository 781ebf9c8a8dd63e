package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

var errNotebookShape = errors.New("not laid out as a Jupyter notebook")

// notebook copies the source of cells out of a notebook's JSON.
type notebook struct {
	json    []byte
	decoder *json.Decoder
	offset  int // how far into json line is counted
	line    int // zero-based line of json at offset

	out      []byte
	outLines int
	size     int64 // of out, less the blank lines that pad it
}

// notebookSource puts each line of source on the line where the JSON has it.
// Where several share a line of JSON, they follow each other from there.
func notebookSource(src []byte, maxSize int64) ([]byte, string) {
	if len(bytes.TrimSpace(src)) == 0 {
		return src[:0], ""
	}
	n := notebook{json: src, decoder: json.NewDecoder(bytes.NewReader(src)), out: []byte{}}
	if err := n.object(n.documentField); err != nil {
		return nil, fmt.Sprintf("damaged notebook: %v", err)
	}
	if n.size > maxSize {
		return nil, oversized(n.size, maxSize)
	}
	return n.out, ""
}

func (n *notebook) documentField(key string) error {
	switch key {
	case "cells":
		return n.objects(n.cellField)
	case "worksheets": // format 3
		return n.objects(func(key string) error {
			if key == "cells" {
				return n.objects(n.cellField)
			}
			return n.skipValue()
		})
	}
	return n.skipValue()
}

func (n *notebook) cellField(key string) error {
	if key != "source" && key != "input" {
		return n.skipValue()
	}
	token, err := n.decoder.Token()
	if err != nil || token == nil {
		return err
	}
	if token != json.Delim('[') {
		return n.emit(token)
	}
	for n.decoder.More() {
		if token, err = n.decoder.Token(); err != nil {
			return err
		}
		if err := n.emit(token); err != nil {
			return err
		}
	}
	return n.expect(']')
}

// emit appends the string that the decoder has just read.
func (n *notebook) emit(token json.Token) error {
	source, ok := token.(string)
	if !ok {
		return errNotebookShape
	}
	end := int(n.decoder.InputOffset())
	n.line += bytes.Count(n.json[n.offset:end], []byte{'\n'})
	n.offset = end
	for line := range strings.Lines(source) {
		for ; n.outLines < n.line; n.outLines++ {
			n.out = append(n.out, '\n')
		}
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\r", " ")
		n.out = append(append(n.out, line...), '\n')
		n.outLines++
		n.size += int64(len(line)) + 1
	}
	return nil
}

// object reads an object, leaving each value to field.
func (n *notebook) object(field func(key string) error) error {
	if err := n.expect('{'); err != nil {
		return err
	}
	for n.decoder.More() {
		token, err := n.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if err := field(key); err != nil {
			return err
		}
	}
	return n.expect('}')
}

// objects reads an array of objects.
func (n *notebook) objects(field func(key string) error) error {
	if err := n.expect('['); err != nil {
		return err
	}
	for n.decoder.More() {
		if err := n.object(field); err != nil {
			return err
		}
	}
	return n.expect(']')
}

func (n *notebook) expect(delim json.Delim) error {
	token, err := n.decoder.Token()
	if err == nil && token != delim {
		return errNotebookShape
	}
	return err
}

func (n *notebook) skipValue() error { return n.decoder.Decode(&discard{}) }

// discard takes any JSON value without building it.
type discard struct{}

func (*discard) UnmarshalJSON([]byte) error { return nil }
