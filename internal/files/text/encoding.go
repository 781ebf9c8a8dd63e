package text

import (
	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// EncodingOf returns the encoding in which [Decode] reads raw, for writing it back. It keeps a byte order mark as a character.
func EncodingOf(raw []byte) encoding.Encoding {
	if IsUTF8(raw) {
		return unicode.UTF8
	}
	detector := chardet.NewUniversalDetector(consts.AllLangFilter)
	detector.MinimumThreshold = 0 // one short comment gives little confidence
	detector.Feed(sample(raw))
	return encodingOf(detector.GetResult().Encoding)
}
