package workspace

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/internal/mask"
	"github.com/codeindex-go/indexer/internal/files/charset"
	"github.com/codeindex-go/indexer/internal/files/secrets"
)

// maskMargin is how much output is kept beyond each side of a cut, so that a key that the cut divides is still recognized.
const maskMargin = 16 << 10

// headAndTail keeps the first and last bytes of what is written, in bounded memory.
type headAndTail struct {
	half       int
	head, tail []byte
	total      int64
}

func (h *headAndTail) Write(p []byte) (int, error) {
	h.total += int64(len(p))
	room := h.half + maskMargin
	taken := min(room-len(h.head), len(p))
	h.head, h.tail = append(h.head, p[:taken]...), append(h.tail, p[taken:]...)
	if len(h.tail) > 2*room {
		h.tail = append(h.tail[:0], h.tail[len(h.tail)-room:]...)
	}
	return len(p), nil
}

// joined returns the head and the tail as one text, and how many bytes are missing between them.
// They meet at a line feed if one is near, since half a character would make the encoding look like another.
func (h *headAndTail) joined() (raw string, missing int64) {
	head, tail := h.head, h.tail
	if h.total > int64(len(head)+len(tail)) {
		end, start := bytes.LastIndexByte(head, '\n'), bytes.IndexByte(tail, '\n')
		if end >= 0 && start >= 0 && max(len(head)-end, start) < maskMargin/4 {
			head, tail = head[:end], tail[start:]
		} else {
			head, tail = bytes.ToValidUTF8(head, nil), append([]byte{'\n'}, bytes.ToValidUTF8(tail, nil)...)
		}
	}
	return string(head) + string(tail), h.total - int64(len(head)+len(tail))
}

// text returns the output, decoded and masked before it is cut. It also masks the
// withheld values, which a command can still read from a profile or from /proc.
func (h *headAndTail) text(withheld []string) string {
	hide := func(output string) string {
		for _, value := range withheld {
			output = strings.ReplaceAll(output, value, secrets.Marker)
		}
		return output
	}
	raw, missing := h.joined()
	// Decoding can both change a withheld value and reveal one.
	output := mask.Text(hide(string(charset.Decode([]byte(hide(raw))))))
	if over := len(output) - 2*h.half; over > 0 || missing > 0 {
		keep := min(h.half, len(output)/2)
		output = fmt.Sprintf("%s\n[%d bytes are cut]\n%s", output[:keep], missing+int64(max(over, 0)), output[len(output)-keep:])
	}
	return strings.ToValidUTF8(output, "\uFFFD")
}
