//go:build cgo

package syntax

// #include "parse.h"
import "C"

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"
)

// Not on first use: by then other goroutines may be running tree-sitter.
func init() { C.chunker_install_allocator() }

var refusals = map[C.int]error{
	C.CHUNKER_TIMED_OUT:       ErrTimedOut,
	C.CHUNKER_TOO_MUCH_WORK:   errors.New("the parser makes too little progress"),
	C.CHUNKER_TOO_MUCH_MEMORY: errors.New("the syntax tree needs too much memory"),
	C.CHUNKER_TOO_DEEP:        errTooDeep,
	C.CHUNKER_UNKNOWN_ABI:     errors.New("the grammar is from an unknown version of tree-sitter"),
}

var errAbridged = errors.New("the text has a syntax error without its holes")

// The Lua scanner keeps its state in globals.
var luaScanner sync.Mutex

// Parser parses one file at a time. Its zero value is ready.
type Parser struct {
	c        *C.chunker_parser
	cleanup  runtime.Cleanup
	tree     tree
	abridged abridged
	hints    []uint32
	hasError bool
}

// Close frees the parser's memory.
func (p *Parser) Close() {
	if p.c != nil {
		p.cleanup.Stop()
		C.chunker_parser_delete(p.c)
	}
	*p = Parser{}
}

func (g *Grammar) load() {
	g.language = languageNamed(g.name)
	language := (*C.TSLanguage)(g.language)
	for i := range C.ts_language_symbol_count(language) {
		g.Types = append(g.Types, C.GoString(C.ts_language_symbol_name(language, C.uint16_t(i))))
	}
	for i := range C.ts_language_field_count(language) + 1 {
		g.fields = append(g.fields, C.GoString(C.ts_language_field_name_for_id(language, C.uint16_t(i))))
	}
}

func (p *Parser) parse(g *Grammar, text []byte, shifts []shift) ([]record, error) {
	if p.c == nil {
		if p.c = C.chunker_parser_new(); p.c == nil {
			return nil, refusals[C.CHUNKER_TOO_MUCH_MEMORY]
		}
		p.cleanup = runtime.AddCleanup(p, func(c *C.chunker_parser) { C.chunker_parser_delete(c) }, p.c)
	}
	language := (*C.TSLanguage)(g.language)
	if g.name == "lua" {
		luaScanner.Lock()
		defer luaScanner.Unlock()
		C.chunker_reset_lua(language)
	}
	status := C.chunker_parse(p.c, language,
		(*C.char)(unsafe.Pointer(unsafe.SliceData(text))), C.uint32_t(len(text)),
		(*C.chunker_shift)(unsafe.Pointer(unsafe.SliceData(shifts))), C.uint32_t(len(shifts)),
		(*C.uint32_t)(unsafe.SliceData(p.hints)), C.uint32_t(len(p.hints)),
		(*C.uint8_t)(unsafe.SliceData(g.isFunction)), C.uint16_t(g.bodyField), SmallFunction, C.bool(g.isWhole),
		C.uint64_t(Timeout.Microseconds()*int64(1+len(text)>>22)))
	if status != C.CHUNKER_OK {
		return nil, refusals[status]
	}
	if p.hasError = bool(p.c.has_error); p.hasError && len(shifts) > 0 {
		return nil, errAbridged
	}
	return unsafe.Slice((*record)(unsafe.Pointer(p.c.nodes)), p.c.node_count), nil
}
