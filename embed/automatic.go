package embed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/model/hub"
)

const (
	defaultModel = "minishlab/potion-code-16M-v2"
	secondModel  = "sentence-transformers/all-MiniLM-L6-v2"

	// How long the second model serves before the hub is asked for the default again.
	afterRefusal = 24 * time.Hour
	afterOutage  = time.Minute
)

// loadBest loads the default model, or else the second.
func (l *loader) loadBest(ctx context.Context) (*Static, error) {
	m, cacheErr := l.openCached(ctx, defaultModel)
	if cacheErr == nil {
		return m, nil
	}
	if l.waitingToRetry() || l.hub.Offline && errors.Is(cacheErr, errNotCached) {
		if m, err := l.openCached(ctx, secondModel); err == nil {
			return m, nil
		}
	}
	m, defaultErr := l.download(ctx, defaultModel, cacheErr)
	if defaultErr == nil || ctx.Err() != nil {
		return m, defaultErr
	}

	wait := afterRefusal
	m, err := l.openCached(ctx, secondModel)
	if errors.Is(defaultErr, hub.ErrUnreachable) || errors.Is(defaultErr, hub.ErrOffline) {
		// Asking for another model would only wait for the same time-out again.
		wait = afterOutage
		if errors.Is(err, errNotCached) {
			return nil, defaultErr
		}
	} else if err != nil {
		m, err = l.download(ctx, secondModel, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; %w", defaultErr, err)
	}
	if !l.hub.Offline {
		// If this is lost, the next start merely asks again.
		_ = atomicfile.WriteFile(l.retryFile(), []byte(time.Now().Add(wait).Format(time.RFC3339)))
	}
	l.warn(fmt.Sprintf("using a model derived from %s, since the default cannot be had: %v", secondModel, defaultErr))
	return m, nil
}

// retryFile holds the time before which the default is not asked for. Another
// endpoint or token may get another answer, so each has its own file.
func (l *loader) retryFile() string {
	return filepath.Join(l.CacheDir, "retry-v1", fmt.Sprintf("%08x", uint32(xxh3.HashString(l.hub.Endpoint+"\n"+l.hub.Token))))
}

func (l *loader) waitingToRetry() bool {
	text, err := os.ReadFile(l.retryFile())
	if err != nil {
		return false
	}
	retry, err := time.Parse(time.RFC3339, string(text))
	return err == nil && time.Until(retry) > 0 && time.Until(retry) <= afterRefusal
}
