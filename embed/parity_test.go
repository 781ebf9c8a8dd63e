package embed_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"go/build"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/internal/testutil/testserver"
)

var hardTexts = []string{
	"", " \n\t", "☃", "!!! ???",
	"// 校验用户密码是否过期\nfunc checkPassword(u *User) error",
	"Проверка пароля: ПАРОЛЬ истёк, й",
	"Größe ändern, façade naïve ÉCOLE İstanbul ıI ΣΊΣΥΦΟΣ ǅ ﬁle Ｆｕｌｌ",
	"パスワードの有効期限を確認する。ｶﾀｶﾅ 비밀번호 만료 확인 한글",
	"كلمة المرور مُنْتَهِيَة סיסמה पासवर्ड की जाँच รหัสผ่าน mật khẩu",
	"e\u0301 a\u200bb soft\u00adhyphen \ufeffbom no\u00a0break line\u2028sep nul\x00byte esc\x1b[0m v\vt f\ff \u0085 \ufffd 👩‍💻",
	"“quoted” — dash… «a» ¿qué? ≠ ; ` © € 5×3",
	"[UNK] x[PAD]y [PAD] [pad] [CLS] [MASK][SEP] [[UNK]] for fortune _for for_ (for) éfor ##ing ▁a▁ b",
	"if err != nil { max_len = MAX_LEN2 } New York, C++ goroutines of the mutex",
	"parseHTTPResponse XMLHttpRequest getURLs utf8Decode SHA256sum x86_64 0xDEADbeef iOS aB ABc ABcd éA",
	strings.Repeat("a", 100) + " " + strings.Repeat("b", 101) + " " + strings.Repeat("я", 100),
	strings.Repeat("☃x word ", 600), strings.Repeat("internationalization   ", 600), strings.Repeat("пароль ", 900),
}

// parityTexts is real code, the hard texts, and seeded shuffles of their parts.
func parityTexts(t *testing.T) []string {
	t.Helper()
	texts := slices.Clone(hardTexts)
	for _, dir := range []string{"net/http", "runtime/cgo", "strings", "unicode/utf8"} {
		all := fragments(t, filepath.Join(build.Default.GOROOT, "src", dir), 1500, 1<<20)
		for i := 0; i < len(all); i += len(all)/20 + 1 {
			texts = append(texts, strings.ToValidUTF8(string(all[i]), "?"))
		}
	}
	runes, random := []rune(strings.Join(hardTexts[:14], " ")), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text []rune
		for range 8 {
			at := random.IntN(len(runes) - 8)
			text = append(text, runes[at:at+random.IntN(8)]...)
		}
		texts = append(texts, string(text))
	}
	return texts
}

func python(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Getenv("INDEXER_TEST_PYTHON"), args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, &stderr)
	}
	return out
}

// distilledModels returns the folders that testdata/distill.py makes. They are
// kept in the user's cache until the script or its requirements change.
func distilledModels(t *testing.T) []string {
	t.Helper()
	key := sha256.Sum256(slices.Concat(read(t, "testdata/distill.py"), read(t, "testdata/requirements.txt")))
	cache, err := os.UserCacheDir()
	check(t, err)
	dir := filepath.Join(cache, "indexer-tests", fmt.Sprintf("distilled-%x", key[:6]))
	if _, err := os.Stat(dir); err != nil {
		temp := fmt.Sprintf("%s.%d", dir, os.Getpid())
		defer os.RemoveAll(temp)
		python(t, nil, "testdata/distill.py", temp)
		_ = os.Rename(temp, dir) // Another run may have been first.
	}
	folders, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no models in %s: %v", dir, err)
	}
	return folders
}

func TestParityWithPython(t *testing.T) {
	if testing.Short() {
		t.Skip("distils a transformer")
	}
	testserver.Need(t, "INDEXER_TEST_PYTHON", "a Python with embed/testdata/requirements.txt installed")
	folders := distilledModels(t)

	// The derived model is a Model2Vec folder too.
	cache := t.TempDir()
	derived := load(t, transformerName, embed.Options{CacheDir: cache})
	if want := (embed.Info{Name: transformerName, ID: "555880f33a1ddb60", Dimension: 256}); derived.Info() != want {
		t.Errorf("derived %+v, want the same bytes on every machine: %+v", derived.Info(), want)
	}
	folders = append(folders, filepath.Join(cache, "derived-v1", strings.ReplaceAll(transformerName, "/", "--")))

	texts := parityTexts(t)
	input, err := json.Marshal(texts)
	check(t, err)
	var answers []struct {
		All, Pooled [][]int32
		Vectors     []byte
	}
	check(t, json.Unmarshal(python(t, input, append([]string{"testdata/reference.py"}, folders...)...), &answers))

	for i, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			m, want := load(t, folder, embed.Options{CacheDir: t.TempDir()}), answers[i]
			e, dim, lowest := m.NewEncoder(), m.Info().Dimension, 1.0
			vectors, got := make([]float32, len(texts)*dim), make([]float32, dim)
			_, err := binary.Decode(want.Vectors, binary.LittleEndian, vectors)
			check(t, err)
			for j, text := range texts {
				all, pooled := e.Tokens(text)
				if !slices.Equal(all, want.All[j]) {
					t.Fatalf("%+q:\n ours       %v\n tokenizers %v", text, all, want.All[j])
				}
				if !slices.Equal(pooled, want.Pooled[j]) {
					t.Fatalf("%+q:\n ours      %v\n model2vec %v", text, pooled, want.Pooled[j])
				}
				vector := vectors[j*dim:][:dim]
				if known := e.Encode(got, []byte(text)); known != (dot(vector, vector) > 0) {
					t.Fatalf("%+q: Encode = %v, but the reference is %v", text, known, vector)
				} else if known {
					lowest = min(lowest, cosine(got, vector))
				}
			}
			t.Logf("lowest cosine of %d texts: %.5f", len(texts), lowest)
			if !(lowest >= 0.999) {
				t.Error("want at least 0.999")
			}
		})
	}
}
