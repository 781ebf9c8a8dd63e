package watch

import (
	"testing"
	"time"
)

func TestWalksAfterMissesAreRationed(t *testing.T) {
	var limit walkLimit
	walks := 0
	for range 100 {
		limit.run(func() {
			walks++
			time.Sleep(missBurst * 2 / 3)
		})
	}
	if walks < 1 || walks > 2 {
		t.Errorf("100 misses in a row walked a large tree %d times", walks)
	}
}
