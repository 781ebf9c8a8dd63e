package text_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/codeindex-go/indexer/internal/files/charset"
	"github.com/codeindex-go/indexer/internal/files/text"
)

var comments = []struct {
	charset encoding.Encoding
	comment string
}{
	{simplifiedchinese.GBK, "检查用户的密码是否已经过期"},
	{traditionalchinese.Big5, "檢查使用者的密碼是否已經過期"},
	{japanese.ShiftJIS, "パスワードの有効期限が切れているかを確認する"},
	{japanese.ShiftJIS, "①表示するソースを確認してから、結果を返します"}, // a Windows extension, and trail bytes that are backslashes
	{japanese.EUCJP, "パスワードの有効期限が切れているかを確認する"},
	{korean.EUCKR, "사용자의 비밀번호가 만료되었는지 확인한다"},
	{charmap.KOI8R, "Проверяет, не истёк ли пароль пользователя"},
	{charmap.Windows1251, "Проверяет, не истёк ли пароль пользователя"},
	{charmap.ISO8859_1, "Written by René Dupont"},
	{charmap.ISO8859_1, "Copyright © Jürgen Müller"},
	{charmap.ISO8859_1, "Vérifie si le mot de passe a expiré, à la connexion"},
	{charmap.Windows1252, "It’s “free” – or 5 €"},
	{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "检查 пароль 😀"},
	{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "检查 пароль 😀"},
	{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "only ASCII"},
	{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "检查 café"},
}

func TestOneCommentInALongFileReadsRight(t *testing.T) {
	code := strings.Repeat("static int probe(struct device *dev)\n{\n\treturn dev->id;\n}\n\n", 2000)
	for _, c := range comments {
		want := code + "/* " + c.comment + " */\n" + code
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			raw, err := c.charset.NewEncoder().Bytes([]byte(strings.ReplaceAll(want, "\n", lineEnd)))
			if err != nil {
				t.Fatal(err)
			}
			if got, skip := text.Source("a.c", raw, text.DefaultSize); string(got) != want {
				t.Errorf("%v with %q: %q, and %.80q for %q", c.charset, lineEnd, skip, strings.TrimPrefix(string(got), code), c.comment)
			}
		}
	}
}

func TestDamageMovesNoLineAndDecodesAlwaysAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range comments[:12] {
		for range 10 {
			// Past the detector's sample, a decoder meets stray bytes before line ends.
			raw, _ := c.charset.NewEncoder().Bytes([]byte(strings.Repeat("// "+c.comment+"\n", random.IntN(300))))
			for range 200 {
				raw = append(raw, byte(128+random.IntN(128)), byte(128+random.IntN(128)))
				raw = append(raw[:len(raw)-random.IntN(2)], '\n')
			}
			got := charset.Decode(raw)
			if bytes.Count(got, []byte("\n")) != bytes.Count(raw, []byte("\n")) || !bytes.Equal(got, charset.Decode(raw)) {
				t.Fatalf("%v: %q became %q", c.charset, raw, got)
			}
		}
	}
}
