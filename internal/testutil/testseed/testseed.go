// Package testseed makes the property tests that import it repeat, unless -rapid.seed gives another seed.
package testseed

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
