package embed

import (
	"context"
	"encoding/json"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/model/endpoint"
)

// A name does not identify a model: llama.cpp takes any, and Ollama's tags move.
// So a model is known by its vector for this text, which every request carries.
// Changing the text, or how it is hashed, would have every user embed again.
const probeText = "func parse(path string) reads a file"

// Servers do not repeat a vector exactly, so an ID holds a SimHash of it: one bit for its
// side of each of 60 planes. Rounding flips a bit at times; another model flips about half.
const (
	remoteMark    = "r"
	settingsChars = 3 // of base 32
	planeChars    = 12
	mostCrossed   = 5

	// leastCosine is how near to the first each later vector of the probe must be.
	leastCosine = 0.98
)

func remoteID(config Endpoint, probe []float32) string {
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
	settings := xxh3.HashString(fmt.Sprintf("%q %q %d", config.Model, config.DocumentPrefix, len(probe))) >> (64 - 5*settingsChars)
	return fmt.Sprintf("%s%0*s%0*s", remoteMark, settingsChars, strconv.FormatUint(settings, 32), planeChars, strconv.FormatUint(sides, 32))
}

func parseRemoteID(id string) (settings string, sides uint64, ok bool) {
	rest, marked := strings.CutPrefix(id, remoteMark)
	if !marked || len(rest) != settingsChars+planeChars {
		return "", 0, false
	}
	sides, err := strconv.ParseUint(rest[settingsChars:], 32, 64)
	return rest[:settingsChars], sides, err == nil
}

// IsRemote reports whether an [Info.ID] is that of a [Remote], which [Load] cannot open by its name.
func IsRemote(id string) bool {
	_, _, ok := parseRemoteID(id)
	return ok
}

// SameModel reports whether vectors made under two values of [Info.ID] can be
// compared. Those of one [Remote] may differ slightly from machine to machine.
func SameModel(a, b string) bool {
	settingsA, sidesA, okA := parseRemoteID(a)
	settingsB, sidesB, okB := parseRemoteID(b)
	return a == b || okA && okB && settingsA == settingsB && bits.OnesCount64(sidesA^sidesB) <= mostCrossed
}

func (r *Remote) probeInput() []string { return []string{r.config.DocumentPrefix + probeText} }

func (r *Remote) identify(ctx context.Context, opts Options) error {
	vectors, err := r.postWithRetries(ctx, r.probeInput())
	if endpoint.KindOf(err) == endpoint.Refused {
		r.format = "" // not every server knows the field
		vectors, err = r.postWithRetries(ctx, r.probeInput())
	}
	if err != nil {
		return err
	}
	if r.probe = vectors[0]; r.probe == nil {
		return r.badVector()
	}
	r.info = Info{Name: r.config.Model, ID: remoteID(r.config, r.probe), Dimension: len(r.probe)}
	cache, err := opts.cacheDir()
	if err != nil {
		opts.warn(fmt.Sprintf("the server's limits are not remembered: %v", err))
		return nil
	}
	r.loadRecord(filepath.Join(cache, "remote-v1"))
	return nil
}

// remoteRecord is what is remembered of a model, in a file that is named by its ID.
type remoteRecord struct {
	Server string `json:"server"` // a hash of the URL at which the limits were met
	limits
}

func (r *Remote) server() string { return fmt.Sprintf("%016x", xxh3.HashString(r.client.String())) }

// loadRecord takes the ID under which this machine first met the model, so that rounding never changes it.
func (r *Remote) loadRecord(dir string) {
	known, _ := os.ReadDir(dir) // there is none at first
	for _, entry := range known {
		if SameModel(entry.Name(), r.info.ID) {
			r.info.ID = entry.Name()
			break
		}
	}
	r.record = filepath.Join(dir, r.info.ID)
	var record remoteRecord
	if data, err := os.ReadFile(r.record); err != nil || json.Unmarshal(data, &record) != nil {
		r.saveRecord()
	} else if record.Server == r.server() && record.Inputs >= 0 && record.current() {
		r.limits = record.limits
	}
}

// saveRecord stores the ID and the limits. If it fails, they are learnt again. The caller holds r.mu, or has not shared r yet.
func (r *Remote) saveRecord() {
	if data, err := json.Marshal(remoteRecord{r.server(), r.limits}); err == nil && r.record != "" {
		_ = atomicfile.WriteFile(r.record, data)
	}
}

// checked embeds texts together with the probe, so that no vector of another model is ever returned.
func (r *Remote) checked(ctx context.Context, texts []string, post func(context.Context, []string) ([][]float32, error)) ([][]float32, error) {
	requests := [][]string{append(texts[:len(texts):len(texts)], r.probeInput()...)}
	if len(texts) == 1 && r.batchSize() == 0 {
		requests = [][]string{texts, r.probeInput()}
	}
	var vectors [][]float32
	for _, inputs := range requests {
		more, err := post(ctx, inputs)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	switch probe := vectors[len(texts)]; {
	case probe == nil:
		return nil, r.badVector()
	case len(probe) != len(r.probe) || dot(probe, r.probe) < leastCosine:
		return nil, fmt.Errorf("%w: %s now gives other vectors for %s", ErrChanged, r.client, r.info.Name)
	}
	for _, vector := range vectors {
		if vector != nil && len(vector) != len(r.probe) {
			return nil, r.client.Errorf(endpoint.Failed, "returned vectors of both %d and %d dimensions", len(r.probe), len(vector))
		}
	}
	return vectors[:len(texts)], nil
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
