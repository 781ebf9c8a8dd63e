package quarantine

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/chunker"
)

// This runs before init, and so in children too.
var _ = func() bool {
	sound := chunk
	chunk = func(c *chunker.Chunker, language string, src []byte) chunker.File {
		switch {
		case bytes.Contains(src, []byte("CRASH")), bytes.Contains(src, []byte("UNLUCKY")) && os.Getenv("UNLUCKY") != "":
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			time.Sleep(time.Minute)
		case bytes.Contains(src, []byte("HANG")):
			time.Sleep(time.Minute)
		case bytes.Contains(src, []byte("PANIC")):
			panic("a bug")
		}
		return sound(c, language, src)
	}
	return true
}()

func SetPatience(t *testing.T, d time.Duration) {
	before := childTimeout
	childTimeout = d
	t.Cleanup(func() { childTimeout = before })
}
