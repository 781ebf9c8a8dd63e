package index_test

import (
	"fmt"
	"strings"
)

// largeSource is ordinary code of over 1 MiB. The fixture format-1-upgrade was
// written with it as large.go, which is too large to commit.
func largeSource() string {
	var src strings.Builder
	src.WriteString("package large\n")
	for n := 0; src.Len() <= 1<<20; n++ {
		fmt.Fprintf(&src, "\nfunc Large%d(queue []int) {\n%s}\n", n, strings.Repeat("\tif len(queue) > 0 {\n\t\tqueue = retry(queue)\n\t}\n", 30))
	}
	return src.String()
}
