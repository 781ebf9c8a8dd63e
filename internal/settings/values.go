package settings

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/internal/model/endpoint"
	"github.com/codeindex-go/indexer/internal/search/language"
)

// maxSize is 8 PiB, up to which a float64 holds every whole number.
const maxSize = 1 << 53

var (
	sizeSyntax = regexp.MustCompile(`^\s*(\d+(?:\.\d+)?)\s*([a-z]*)\s*$`)
	sizeUnits  = map[string]float64{
		"": 1, "b": 1,
		"k": 1 << 10, "kib": 1 << 10, "kb": 1e3,
		"m": 1 << 20, "mib": 1 << 20, "mb": 1e6,
		"g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
		"t": 1 << 40, "tib": 1 << 40, "tb": 1e12,
	}
)

// ParseSize returns the bytes in a size such as "4096", "2MiB" or "1.5 GB".
// K, M, G and T stand for KiB, MiB, GiB and TiB. Case does not matter.
func ParseSize(s string) (int64, error) {
	m := sizeSyntax.FindStringSubmatch(strings.ToLower(s))
	if m == nil || sizeUnits[m[2]] == 0 {
		return 0, fmt.Errorf(`%q is not a size; write a number of bytes, or one with a unit such as "512KiB" or "2MiB"`, s)
	}
	n, err := strconv.ParseFloat(m[1], 64)
	if n *= sizeUnits[m[2]]; err != nil || n >= maxSize {
		return 0, fmt.Errorf("%q is too large; write a size under %dTiB", s, int64(maxSize>>40))
	}
	return int64(math.Round(n)), nil
}

func str(field *string) assignFunc {
	return func(value any) error {
		switch value.(type) {
		case string, fromEnv:
			*field = fmt.Sprint(value)
			return nil
		}
		return fmt.Errorf("%v is not a string; put it in quotes", value)
	}
}

func boolean(field *bool) assignFunc {
	return func(value any) error {
		s := fmt.Sprint(value)
		b, err := strconv.ParseBool(s)
		if err != nil {
			return fmt.Errorf("%q is not allowed; write true or false", s)
		}
		*field = b
		return nil
	}
}

func choice(field *string, choices ...string) assignFunc {
	return func(value any) error {
		s := fmt.Sprint(value)
		if !slices.Contains(choices, s) {
			return fmt.Errorf(`%q is not known; write "%s"`, s, strings.Join(choices, `" or "`))
		}
		*field = s
		return nil
	}
}

func count(field *int, least, most int) assignFunc {
	return func(value any) error {
		s := fmt.Sprint(value)
		n, err := strconv.Atoi(s)
		if err != nil || n < least || n > most {
			return fmt.Errorf("%q is not allowed; write a whole number from %d to %d", s, least, most)
		}
		*field = n
		return nil
	}
}

func number(field *float64, most float64) assignFunc {
	return func(value any) error {
		s := fmt.Sprint(value)
		n, err := strconv.ParseFloat(s, 64)
		if err != nil || math.IsNaN(n) || n < 0 || n > most {
			return fmt.Errorf("%q is not allowed; write a number from 0 to %v", s, most)
		}
		*field = n
		return nil
	}
}

// address takes "none", as an empty variable could not override a file.
func address(field *string) assignFunc {
	return func(value any) error {
		s := fmt.Sprint(value)
		if s == "" || s == "none" {
			*field = ""
			return nil
		}
		if _, err := endpoint.Parse(s); err != nil {
			return err
		}
		*field = s
		return nil
	}
}

func size(field *int64, least, most int64) assignFunc {
	return func(value any) error {
		s := fmt.Sprint(value)
		n, err := ParseSize(s)
		if err != nil {
			return err
		}
		if n < least || n > most {
			return fmt.Errorf("%q is out of range; write a size from %d to %dMiB", s, least, most>>20)
		}
		*field = n
		return nil
	}
}

func duration(field *time.Duration, least time.Duration) assignFunc {
	return func(value any) error {
		s := fmt.Sprint(value)
		d, err := time.ParseDuration(s)
		if err != nil {
			return fmt.Errorf(`%q is not a duration; write one with a unit, such as "50ms", "2s" or "20m"`, s)
		}
		if d < least {
			return fmt.Errorf("%q is too short; write %v or more", s, least)
		}
		*field = d
		return nil
	}
}

func patterns(field *[]string) assignFunc {
	return func(value any) (err error) {
		*field, err = list(value, `["*.lock", "build/"]`)
		return err
	}
}

// mapping adds a table, or a variable's comma-separated pairs, to what other sources gave.
func mapping(field *language.Mapping) assignFunc {
	const cure = `write a table such as { inc = "php", "blade.php" = "html" }, or in a variable inc=php,blade.php=html`
	return func(value any) (err error) {
		pairs := map[string]string{}
		switch value := value.(type) {
		case fromEnv:
			items, _ := list(value, "") // a variable is always a list
			for _, item := range items {
				ending, name, ok := strings.Cut(item, "=")
				if pairs[ending] = name; !ok {
					return fmt.Errorf("%q has no language; %s", item, cure)
				}
			}
		case map[string]any:
			for ending, name := range value {
				var ok bool
				if pairs[ending], ok = name.(string); !ok {
					return fmt.Errorf("the language of %q is not a string; %s", ending, cure)
				}
			}
		default:
			return fmt.Errorf("%q is not a table; %s", fmt.Sprint(value), cure)
		}
		*field, err = field.With(pairs)
		return err
	}
}

func directories(field *[]string) assignFunc {
	return func(value any) error {
		dirs, err := list(value, `["~/src/api"]`)
		if err != nil {
			return err
		}
		for i, dir := range dirs {
			if dirs[i], err = absolute(dir); err != nil {
				return err
			}
		}
		*field = dirs
		return nil
	}
}

// absolute expands "~". It refuses a relative path, whose meaning would change with the current directory.
func absolute(dir string) (string, error) {
	if first, rest, _ := strings.Cut(filepath.ToSlash(dir), "/"); first == "~" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot expand %q: %w; write the whole path", dir, err)
		}
		return filepath.Join(home, rest), nil
	}
	if !filepath.IsAbs(dir) {
		return "", fmt.Errorf("%q is a relative path; write the whole path, or start it with ~/", dir)
	}
	return filepath.Clean(dir), nil
}

// list reads an array of strings, or a variable's comma-separated items.
func list(value any, example string) (items []string, err error) {
	const cure = "write a list of strings, such as"
	switch value := value.(type) {
	case fromEnv:
		for item := range strings.SplitSeq(string(value), ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	case []any:
		for i, element := range value {
			item, ok := element.(string)
			if !ok {
				return nil, fmt.Errorf("item %d is not a string; %s %s", i+1, cure, example)
			}
			items = append(items, item)
		}
	default:
		return nil, fmt.Errorf("%q is not a list; %s %s", fmt.Sprint(value), cure, example)
	}
	return items, nil
}
