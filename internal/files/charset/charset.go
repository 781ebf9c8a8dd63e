package charset

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// IsUTF8 reports whether raw is read as it is. UTF-16 of ASCII text is valid UTF-8 too, but half of it is NULs.
func IsUTF8(raw []byte) bool { return utf8.Valid(raw) && !hasManyNULs(raw) }

// hasManyNULs tolerates the odd one in a string literal.
func hasManyNULs(src []byte) bool { return bytes.Count(src, []byte{0}) > 2+len(src)/1024 }

// ToUTF8 decodes raw, for which [IsUTF8] is false, and changes nothing else.
func ToUTF8(raw []byte) []byte {
	src, _ := detect(raw).NewDecoder().Bytes(raw) // these decoders give U+FFFD, never an error
	return src
}

// EncodingOf returns the encoding in which [Decode] reads raw, for writing it back. It keeps a byte order mark as a character.
func EncodingOf(raw []byte) encoding.Encoding {
	if IsUTF8(raw) {
		return unicode.UTF8
	}
	return detect(raw)
}

func detect(raw []byte) encoding.Encoding {
	detector := chardet.NewUniversalDetector(consts.AllLangFilter)
	detector.MinimumThreshold = 0 // one short comment gives little confidence
	for line := range bytes.Lines(sample(raw)) {
		if !detector.Feed(line) { // it is sure, so a stray byte further on changes nothing
			break
		}
	}
	return encodingOf(detector.GetResult().Encoding)
}

// sample returns the first lines that are not plain ASCII. The detector reads
// about a megabyte a second, and ASCII code tells it nothing.
func sample(raw []byte) []byte {
	const size, lead = 4096, 80
	var lines []byte
	for line := range bytes.Lines(raw) {
		if at := slices.IndexFunc(line, func(c byte) bool { return c == 0 || c >= utf8.RuneSelf }); at >= 0 {
			line = line[max(at-lead, 0):]
			if lines = append(lines, line[:min(len(line), size-len(lines))]...); len(lines) == size {
				break
			}
		}
	}
	return lines
}

// encodingOf maps chardet's names to decoders. A charset is read as the Windows
// code page that extends it, or that has all but replaced it.
func encodingOf(name string) encoding.Encoding {
	switch name {
	case consts.UTF16Le:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case consts.UTF16Be:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case consts.UTF32Le:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case consts.UTF32Be:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case consts.GB2312:
		return simplifiedchinese.GB18030
	case consts.Big5:
		return traditionalchinese.Big5
	case consts.ShiftJis, consts.CP932:
		return japanese.ShiftJIS
	case consts.EucJp:
		return japanese.EUCJP
	case consts.EucKr, consts.CP949:
		return korean.EUCKR
	case consts.Koi8R:
		return charmap.KOI8R
	case consts.Windows1251, consts.MacCyrillic:
		return charmap.Windows1251
	case consts.ISO88595:
		return charmap.ISO8859_5
	case consts.IBM855:
		return charmap.CodePage855
	case consts.IBM866:
		return charmap.CodePage866
	case consts.ISO88591, consts.Windows1252, consts.MacRoman:
		return charmap.Windows1252
	case consts.ISO88597:
		return charmap.ISO8859_7
	case consts.Windows1253:
		return charmap.Windows1253
	case consts.ISO88599, consts.Windows1254:
		return charmap.Windows1254
	case consts.ISO88598, consts.Windows1255:
		return charmap.Windows1255
	case consts.TIS620:
		return charmap.Windows874
	}
	return unicode.UTF8
}
