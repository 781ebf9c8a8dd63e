package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"github.com/codeindex-go/indexer/internal/files/charset"
)

// apply assigns the values in a settings file.
func (l *loader) apply(path string, data []byte, inRepo bool) error {
	source := string(charset.Decode(data))
	if tooIntricate(source) {
		return fmt.Errorf("%s: too many keys or levels for a settings file; keep one `key = value` line for each setting", path)
	}
	var values map[string]toml.Primitive
	meta, err := toml.Decode(source, &values)
	if err != nil {
		var syntax toml.ParseError
		if errors.As(err, &syntax) {
			return fmt.Errorf("%s: %s; write each setting once, as TOML: max_file_size = \"2MiB\"", place(path, err), syntax.Message)
		}
		return fmt.Errorf("%s: %w", path, err)
	}

	for _, dotted := range meta.Keys() {
		key := dotted[0]
		value, ok := values[key]
		if !ok {
			continue // a further key of a table
		}
		delete(values, key)
		where := place(path, meta.PrimitiveDecode(value, &locator{}))

		i := slices.IndexFunc(l.table, func(row setting) bool { return row.key == key })
		switch variable := (setting{key: key}).variable(); {
		case variable == EmbedKey || variable == RerankKey:
			l.warnf("%s: %s is ignored, as keys are read only from the environment; remove it, and set %s", where, key, variable)
		case i < 0 && meta.Type(key) == "Hash":
			l.warnf("%s: unknown table %.60q is ignored with all its keys; write settings at the top of the file, under no heading", where, key)
		case i < 0:
			l.warnf("%s: unknown key %.60q is ignored; the nearest known key is %q", where, key, l.nearest(key))
		case inRepo && !l.table[i].inRepo:
			l.warnf("%s: a repository may not set %s, so it is ignored; set it in %s or with %s", where, key, userFileName(), variable)
		default:
			var decoded any
			if err := meta.PrimitiveDecode(value, &decoded); err != nil {
				return fmt.Errorf("%s: %s: %w", where, key, err)
			}
			if err := l.table[i].assign(decoded); err != nil {
				return fmt.Errorf("%s: %s: %w", where, key, err)
			}
		}
	}
	return nil
}

// locator fails to decode, because the TOML package tells a key's line only in
// an error.
type locator struct{}

func (*locator) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// place returns path, with the line that err points at if it has one.
func place(path string, err error) string {
	var at toml.ParseError
	if errors.As(err, &at) && at.Position.Line > 0 {
		return fmt.Sprintf("%s:%d", path, at.Position.Line)
	}
	return path
}

func (l *loader) nearest(key string) string {
	key = strings.TrimPrefix(strings.ToLower(key), "indexer_")
	// Relative to length, or short keys would be nearest to everything.
	distance := func(row setting) int {
		return 1000 * levenshtein.ComputeDistance(key, row.key) / max(len(key), len(row.key))
	}
	return slices.MinFunc(l.table, func(a, b setting) int { return distance(a) - distance(b) }).key
}

var stringOrComment = regexp.MustCompile(`#.*|"""(?s:\\.|[^\\])*?"{3,5}|'''(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'`)

// tooIntricate guards the TOML parser, whose memory grows with the square of
// the nesting: 64 KiB of nested tables would take gigabytes.
func tooIntricate(source string) bool {
	const maxMarks = 500
	marks := 0
	for _, r := range stringOrComment.ReplaceAllString(source, "") {
		if strings.ContainsRune(".=[{", r) {
			marks++
		}
	}
	return marks > maxMarks
}
