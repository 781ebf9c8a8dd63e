//go:build unix

package workspace_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/internal/files/secrets"
)

func TestACommandsOutputIsDecoded(t *testing.T) {
	const line = "Сборка завершилась с ошибкой, файл не найден"
	password := madeUp(1)
	t.Setenv("SHOP_TOKEN", password)
	for name, charset := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8BOM, "Windows-1251": charmap.Windows1251,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			for _, lines := range []int{2, 5000} { // whole, and cut
				r := newRig(t, workspace.AllowAll, workspace.Options{MaxOutput: 1001})
				raw, err := charset.NewEncoder().String(strings.Repeat(line+"\r\n", lines) + password + "\r\n")
				fixture.Must(t, err)
				fixture.Write(t, r.top, map[string]string{"app/log": raw})
				fixture.Contains(t, r.call("run_command", args{"command": "cat log"}), `"output":"`+line+`\n`, line+`\n`+secrets.Marker+`\n"`)
			}
		})
	}
}

func TestACutInsideACharacterDoesNotChangeTheEncoding(t *testing.T) {
	for _, limit := range []int{100, 102, 104} {
		r := newRig(t, workspace.AllowAll, workspace.Options{MaxOutput: limit})
		fixture.Write(t, r.top, map[string]string{"app/log": strings.Repeat("語", 100_000)})
		fixture.Contains(t, r.call("run_command", args{"command": "cat log"}), `"output":"語語`, "bytes are cut", `語語"`)
	}
}
