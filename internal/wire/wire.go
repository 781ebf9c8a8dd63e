// Package wire is what the daemon and its client agree on: where the socket is,
// the routes, and the form of errors. docs/daemon.md describes the API.
package wire

import (
	"context"
	"errors"
	"io/fs"
	"net/http"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// Version is the API's. It changes when a client of the last one would misread an answer.
const Version = 1

// The routes other than the verbs'. That of [Info] is the same in every version.
const (
	RouteInfo    = "/info"
	RouteRepos   = "/v1/repos"
	RouteAdd     = "/v1/repos/add"
	RouteRemove  = "/v1/repos/remove"
	RouteSkipped = "/v1/repos/skipped"
	RoutePrefer  = "/v1/repos/prefer"
	RouteAwait   = "/v1/repos/await"
)

// Route returns the route of a verb.
func Route(verb string) string { return "/v1/" + verb }

// MaxBody is the most bytes in a request.
const MaxBody = 8 << 20

// Info describes a daemon.
type Info struct {
	API      int               `json:"api"`
	Version  string            `json:"version"`
	PID      int               `json:"pid"`
	Settings map[string]string `json:"settings"`
}

// Repo names one repository.
type Repo struct {
	Repo string `json:"repo"`
}

// Await asks to wait for some repositories, or all.
type Await struct {
	Repos     []string `json:"repos,omitempty"`
	TimeoutMS int64    `json:"timeout_ms,omitempty"` // 0 for none
}

// Prefer asks that the likely answers to a query be indexed first.
type Prefer struct {
	Repos []string `json:"repos,omitempty"`
	Text  string   `json:"text"`
}

// Removed answers a removal.
type Removed struct {
	Removed bool `json:"removed"`
}

// Repos lists repositories.
type Repos[T any] struct {
	Repos []T `json:"repos"`
}

// Skipped lists the files that an index leaves out.
type Skipped[T any] struct {
	Files []T `json:"skipped_files"`
}

// Failure is the body of every answer whose status is not 200.
type Failure struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// The errors that only a daemon causes.
var (
	ErrNoDaemon = errors.New("no daemon is running")
	ErrVersion  = errors.New("the daemon has another API version")
	ErrBusy     = errors.New("the daemon is busy")
)

// The kinds that stand for retrieve.ErrInvalid, which a leaf cannot import, and for any other error.
const (
	KindInvalid  = "invalid"
	KindInternal = "internal"
)

var kinds = []struct {
	name   string
	status int
	err    error
}{
	{"version", http.StatusNotFound, ErrVersion},
	{"busy", http.StatusTooManyRequests, ErrBusy},
	{"stopping", http.StatusServiceUnavailable, ErrNoDaemon},
	{"deadline", http.StatusGatewayTimeout, context.DeadlineExceeded},
	{"damaged", http.StatusInternalServerError, blockfile.ErrDamaged},
	{"newer", http.StatusInternalServerError, blockfile.ErrNewer},
	{"not_found", http.StatusNotFound, fs.ErrNotExist},
}

// KindOf returns the kind and the HTTP status of an error.
func KindOf(err error) (kind string, status int) {
	for _, k := range kinds {
		if errors.Is(err, k.err) {
			return k.name, k.status
		}
	}
	return KindInternal, http.StatusInternalServerError
}

// ErrOf undoes [KindOf]. It is nil for a kind that stands for no particular error.
func ErrOf(kind string) error {
	for _, k := range kinds {
		if k.name == kind {
			return k.err
		}
	}
	return nil
}
