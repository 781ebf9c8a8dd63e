package testserver

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
)

// Fake is an OpenAI-compatible embeddings server whose faults a test chooses.
// Texts are similar as far as they share words.
type Fake struct {
	URL string // ends in /v1

	mu       sync.Mutex
	handler  func(*Call)
	requests int
	paid     map[string]int
}

// Call is a request, and the reply that it is about to get.
type Call struct {
	*http.Request
	Number int // from 1
	Input  []string

	// Seed and Dimension are the model.
	Seed      uint64
	Dimension int
	Floats    bool                // answer in numbers, and not in base64
	Edit      func([]Item) []Item // changes the reply

	// A Status other than zero is the reply instead, with Body.
	Status int
	Body   string
	Reply  http.Header
}

// Item is one embedding of a reply.
type Item struct {
	Index     *int `json:"index,omitempty"`
	Embedding any  `json:"embedding"`
}

// StartFake serves until the test ends.
func StartFake(t testing.TB) *Fake {
	f := &Fake{handler: func(*Call) {}, paid: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(f.serve))
	t.Cleanup(server.Close)
	f.URL = server.URL + "/v1"
	return f
}

// Handle has handler see each later call first. Several may run at once.
func (f *Fake) Handle(handler func(*Call)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handler = handler
}

// Requests counts the calls so far.
func (f *Fake) Requests() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}

// Paid returns how often each text that holds part was embedded.
func (f *Fake) Paid(part string) map[string]int {
	f.mu.Lock()
	defer f.mu.Unlock()
	paid := maps.Clone(f.paid)
	maps.DeleteFunc(paid, func(text string, _ int) bool { return !strings.Contains(text, part) })
	return paid
}

func (f *Fake) serve(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Input  []string
		Format string `json:"encoding_format"`
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" || slices.Contains(request.Input, "") {
		http.Error(w, "malformed request", http.StatusTeapot)
		return
	}
	f.mu.Lock()
	f.requests++
	handler := f.handler
	call := &Call{Request: r, Number: f.requests, Input: request.Input, Dimension: 64, Floats: request.Format != "base64", Reply: w.Header()}
	f.mu.Unlock()
	if handler(call); call.Status != 0 {
		http.Error(w, call.Body, call.Status)
		return
	}
	var items []Item
	f.mu.Lock()
	for i, text := range call.Input {
		f.paid[text]++
		items = append(items, Item{&i, call.encode(Vector(text, call.Seed, call.Dimension))})
	}
	f.mu.Unlock()
	if call.Edit != nil {
		items = call.Edit(items)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": items}) // the client may have left
}

func (c *Call) encode(vector []float32) any {
	if c.Floats {
		return vector
	}
	data, _ := binary.Append(nil, binary.LittleEndian, vector) // the type has a fixed size
	return base64.StdEncoding.EncodeToString(data)
}

// Vector is a fake model's vector of a text. It is not normalised.
func Vector(text string, seed uint64, dimension int) []float32 {
	vector := make([]float32, dimension)
	for _, word := range append(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "") {
		hash := fnv.New64a()
		hash.Write([]byte(word))
		random := rand.New(rand.NewPCG(hash.Sum64(), seed))
		for i := range vector {
			vector[i] += float32(random.NormFloat64())
		}
	}
	return vector
}
