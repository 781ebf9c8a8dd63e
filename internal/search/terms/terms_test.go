package terms_test

import (
	"os"
	"slices"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/terms"
)

func of(text string) []terms.Term { return terms.Append(nil, []byte(text)) }

func TestEveryTermOfTheQueryIsInTheText(t *testing.T) {
	for _, c := range []struct{ text, query string }{
		{"getUserName", "get_user_name"},
		{"GET_USER_NAME", "getting users names"},
		{"HTTPServer", "http server"},
		{"parseURLs", "urls"},
		{"IPv6Address", "ipv6 addresses"},
		{"ext4_file_write", "ext4 write"},
		{"decodeUtf8", "utf"},
		{"class Logger: Parser", "logging parsed"},
		{"retries := 0x1F", "retry 0x1f"},
		{`a.b/c("x")`, "a b c x"},
		{"// 校验用户密码是否过期", "密码"},
		{"检查userName字段", "user 字段"},
		{"проверитьПароль(x)", "пароль"},
		{"größe_limit", "Größe limits"},
		{"retry—backoff", "backoff"},
	} {
		have, want := of(c.text), of(c.query)
		if len(want) == 0 {
			t.Errorf("%q has no terms", c.query)
		}
		for _, term := range want {
			if !slices.Contains(have, term) {
				t.Errorf("%q does not match all of %q", c.text, c.query)
			}
		}
	}
}

func TestWholeIdentifierIsATermOfItsOwn(t *testing.T) {
	whole := terms.Whole("read_file")
	if !slices.Contains(of("ReadFile"), whole) || slices.Contains(of("read a file"), whole) {
		t.Error("only the identifier should hold its whole term")
	}
}

func TestParts(t *testing.T) {
	got := terms.Parts("__newHTTPServer2.v_1")
	if want := []string{"new", "HTTP", "Server2", "v", "1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzAppend(f *testing.F) {
	f.Add("fooBar_baz9 密码 é\xff _")
	f.Fuzz(func(t *testing.T, text string) {
		if !slices.Equal(terms.Append(nil, []byte(text)), of(text)) {
			t.Error("terms depend on which stems are cached")
		}
		terms.Parts(text)
	})
}

func BenchmarkAppend(b *testing.B) {
	text, err := os.ReadFile("split.go")
	if err != nil {
		b.Fatal(err)
	}
	var found []terms.Term
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		found = terms.Append(found[:0], text)
	}
}
