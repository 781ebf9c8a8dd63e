// Package modelid makes and compares the fingerprints of embedding models.
package modelid

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// Servers do not repeat a vector exactly, so an ID holds a SimHash of it: one bit for its
// side of each of 60 planes. Rounding flips a bit at times; another model flips about half.
const (
	remoteMark    = "r"
	settingsChars = 3 // of base 32
	planeChars    = 12
	mostCrossed   = 5
)

// Remote returns the ID of an endpoint's model, from its settings and its vector for a fixed text.
func Remote(model, documentPrefix string, probe []float32) string {
	random, sides := rand.NewPCG(1, 1), uint64(0)
	for range 5 * planeChars {
		var sum float64
		for _, x := range probe {
			sum += float64(x) * float64(int32(random.Uint64()))
		}
		if sides <<= 1; sum > 0 {
			sides++
		}
	}
	settings := xxh3.HashString(fmt.Sprintf("%q %q %d", model, documentPrefix, len(probe))) >> (64 - 5*settingsChars)
	return fmt.Sprintf("%s%0*s%0*s", remoteMark, settingsChars, strconv.FormatUint(settings, 32), planeChars, strconv.FormatUint(sides, 32))
}

func parseRemote(id string) (settings string, sides uint64, ok bool) {
	rest, marked := strings.CutPrefix(id, remoteMark)
	if !marked || len(rest) != settingsChars+planeChars {
		return "", 0, false
	}
	sides, err := strconv.ParseUint(rest[settingsChars:], 32, 64)
	return rest[:settingsChars], sides, err == nil
}

// IsRemote reports whether an ID is that of an endpoint's model, which cannot be loaded by its name.
func IsRemote(id string) bool {
	_, _, ok := parseRemote(id)
	return ok
}

// Same reports whether vectors made under two IDs can be compared.
// The IDs of one endpoint's model may differ slightly from machine to machine.
func Same(a, b string) bool {
	settingsA, sidesA, okA := parseRemote(a)
	settingsB, sidesB, okB := parseRemote(b)
	return a == b || okA && okB && settingsA == settingsB && bits.OnesCount64(sidesA^sidesB) <= mostCrossed
}
