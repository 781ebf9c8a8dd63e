package text

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/language"
)

// DefaultSize is the maxSize that allows 16 MiB of source code and 1 MiB of anything else.
const DefaultSize = 0

const (
	defaultFileSize = 1 << 20
	// DefaultSourceSize is the most source code that [DefaultSize] allows.
	DefaultSourceSize = 16 << 20
	// notebookReadLimit leaves room for the outputs that make up most of a notebook.
	notebookReadLimit = 64 << 20
)

const oversizedPrefix = "oversized: "

// sizeLimit is the most text that the file may have.
func sizeLimit(path string, maxSize int64) int64 {
	switch {
	case maxSize != DefaultSize:
		return maxSize
	case language.IsCode(path):
		return DefaultSourceSize
	}
	return defaultFileSize
}

// ReadLimit is the largest size at which the file is worth reading.
func ReadLimit(path string, maxSize int64) int64 {
	if IsNotebook(path) {
		return max(maxSize, notebookReadLimit)
	}
	return sizeLimit(path, maxSize)
}

// SkipBySize returns the reason to leave a file of size bytes unread, or "".
func SkipBySize(path string, size, maxSize int64) string {
	if maxSize == DefaultSize && size <= defaultFileSize { // spares a walk the look-up of each file's language
		return ""
	}
	if size <= ReadLimit(path, maxSize) {
		return ""
	}
	return oversized(size, sizeLimit(path, maxSize))
}

// IsOversized reports whether reason says that a file was left out for its size.
func IsOversized(reason string) bool { return strings.HasPrefix(reason, oversizedPrefix) }

func oversized(size, maxSize int64) string {
	have, limit := formatSize(size), formatSize(maxSize)
	if have == limit {
		have, limit = fmt.Sprintf("%d B", size), fmt.Sprintf("%d B", maxSize)
	}
	return fmt.Sprintf("%s%s is over max_file_size (%s)", oversizedPrefix, have, limit)
}

func formatSize(size int64) string {
	value, units := float64(size), []string{"B", "KiB", "MiB", "GiB"}
	for value >= 1024 && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + " " + units[0]
}
