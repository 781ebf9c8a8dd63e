package mine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/bench/internal/model/mine"
	"github.com/codeindex-go/indexer/bench/internal/model/mine/minetest"
)

const upload = `package store

// UploadFile sends a document to the remote bucket.
func UploadFile(name string, data []byte) error {
	// Large bodies go out in several parts.
	if len(data) > limit {
		return errors.New("the document is too large to send")
	}
	return bucket.Put(name, data)
}
`

const session = `def expire_session(user, now):
    """Log out a person who has been idle.

    :param user: who it is
    """
    if now - user.last_seen > LIMIT:
        user.token = None
    return user.token is None
`

func project(t *testing.T) mine.Repository {
	t.Helper()
	r := minetest.New(t)
	r.Commit("init", map[string]string{
		"store/upload.go": upload,
		"app/session.py":  strings.ReplaceAll(session, "\n", "\r\n"),
		"store/upload_test.go": "package store\n\nfunc TestEmptyNamesAreRefused(t *testing.T) {\n" +
			"\tif err := UploadFile(\"\", nil); err == nil {\n\t\tt.Fail()\n\t}\n}\n",
		"vendor/other/upload.go": strings.ReplaceAll(upload, "document", "foreign"),
		"CHANGELOG.md":           "# Changes\n",
		"docs/guide.md":          "# Storage\n\nFiles are kept in a bucket of your choice. " + strings.Repeat("It may be anywhere at all. ", 8) + "\n",
	})
	retried := strings.Replace(upload, "\treturn bucket", "\tdefer backoff.Repeat(attempts, pause)\n\treturn bucket", 1)
	r.Commit("fix(store): retry uploads that fail (#12)\n\nThe network drops connections now and then.", map[string]string{
		"store/upload.go": retried, "CHANGELOG.md": "# Changes\n- Failed transfers are tried again\n",
	})
	return r.Commit("Fix a typo in the storage code", map[string]string{"store/upload.go": strings.Replace(retried, "limit", "limits", 1)})
}

func TestEachKindIsMinedWithoutItsDescription(t *testing.T) {
	pairs, err := mine.Cache(t.TempDir()).Pairs(t.Context(), project(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct {
		kind              mine.Kind
		query, has, lacks string
	}{
		{mine.Doc, "sends a document to the remote bucket.", "func UploadFile", "remote"},
		{mine.Doc, "Log out a person who has been idle.", "user.last_seen", "idle"},
		{mine.Comment, "Large bodies go out in several parts.", "bucket.Put", "several"},
		{mine.Name, "upload file", "bucket.Put", "UploadFile"},
		{mine.Message, "the document is too large to send", "bucket.Put", "too large"},
		{mine.Test, "empty names are refused", "UploadFile", "Refused"},
		{mine.Prose, "Files are kept in a bucket of your choice", "anywhere", "choice"},
		{mine.Commit, "retry uploads that fail", "backoff.Repeat", "transfers"},
		{mine.Reason, "The network drops connections now and then.", "backoff.Repeat", "transfers"},
		{mine.Changelog, "Failed transfers are tried again", "backoff.Repeat", "transfers"},
		{mine.Survivor, "retry uploads that fail", "> limits", "package"},
	} {
		i := slices.IndexFunc(pairs, func(p mine.Pair) bool { return p.Kind == want.kind && p.Query == want.query })
		if i < 0 {
			t.Errorf("no %s pair for %q", want.kind, want.query)
		} else if text := pairs[i].Text; !strings.Contains(text, want.has) || strings.Contains(text, want.lacks) {
			t.Errorf("the %s pair's text should have %q and lack %q:\n%s", want.kind, want.has, want.lacks, text)
		}
	}
	for _, p := range pairs {
		if strings.HasPrefix(p.Path, "vendor/") || strings.Contains(p.Query, "typo") {
			t.Errorf("mined %+v", p)
		}
	}
}

func TestOnlyThePinnedRevisionIsRead(t *testing.T) {
	r := minetest.New(t)
	pinned := r.Commit("init", map[string]string{"a.go": upload, "copy/a.go": upload})
	r.Commit("Add sessions that can expire", map[string]string{"session.py": session})
	cache := mine.Cache(t.TempDir())
	pairs, err := cache.Pairs(t.Context(), pinned)
	if err != nil {
		t.Fatal(err)
	}
	var kinds []mine.Kind
	for _, p := range pairs {
		kinds = append(kinds, p.Kind)
	}
	if want := []mine.Kind{mine.Doc, mine.Comment, mine.Name, mine.Message}; !slices.Equal(kinds, want) {
		t.Errorf("got %v, want one each of %v", kinds, want)
	}

	if err := os.RemoveAll(filepath.Join(string(cache), "repos")); err != nil {
		t.Fatal(err)
	}
	gone := mine.Repository{URL: filepath.Join(t.TempDir(), pinned.URL), Revision: pinned.Revision}
	if again, err := cache.Pairs(t.Context(), gone); err != nil || !slices.Equal(again, pairs) {
		t.Errorf("the cache gave %v, %v", again, err)
	}
	pinned.Revision = strings.Repeat("1", 40)
	if _, err := cache.Pairs(t.Context(), pinned); err == nil || !strings.Contains(err.Error(), "lacks the revision") {
		t.Errorf("an unknown revision gave %v", err)
	}
}

func TestAChangeDeepInALongFileKeepsItsContext(t *testing.T) {
	above, below := strings.Repeat("far_above = compute(1)\n", 300), strings.Repeat("far_below = compute(2)\n", 300)
	r := minetest.New(t)
	r.Commit("init", map[string]string{"a.py": above + below})
	pairs, err := mine.Cache(t.TempDir()).Pairs(t.Context(), r.Commit("Flush the queue first", map[string]string{"a.py": above + "flush()\n" + below}))
	want := above[:5*len(above)/300] + "flush()\n" + below[:5*len(below)/300]
	if err != nil || len(pairs) != 1 || pairs[0].Text != want {
		t.Errorf("got %+v, %v", pairs, err)
	}
}
