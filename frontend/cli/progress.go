package cli

import (
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/codeindex-go/indexer/frontend/internal/status"
	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
)

const (
	quietStart  = 300 * time.Millisecond // a quick sync shows nothing
	redrawEvery = 100 * time.Millisecond
	logEvery    = 10 * time.Second // off a terminal
	barSteps    = 10_000
)

// progress draws a sync's progress on standard error: as a bar on a terminal, else as a line now and then.
type progress struct {
	app *app

	mu     sync.Mutex
	root   string
	latest retrieve.Progress
	since  time.Time // when its phase began
	timer  *time.Timer
	bar    *progressbar.ProgressBar
}

func (p *progress) report(root string, now retrieve.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Phase != p.latest.Phase || root != p.root {
		p.since = time.Now()
		p.erase()
	}
	p.root, p.latest = root, now
	switch {
	case now.Phase == retrieve.Done && p.timer != nil:
		p.timer.Stop()
		p.timer = nil
	case now.Phase != retrieve.Done && p.timer == nil && isTerminal(p.app.stderr):
		p.timer = time.AfterFunc(quietStart, p.draw)
	case now.Phase != retrieve.Done && p.timer == nil:
		p.timer = time.AfterFunc(logEvery, p.draw)
	}
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	text := fmt.Sprintf("%s: %s", render.SafeLine(filepath.Base(p.root)), status.Progress(p.latest))
	if done := p.latest.Fraction; done > 0.01 {
		left := time.Duration(float64(time.Since(p.since)) * (1 - done) / done)
		text += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	if !isTerminal(p.app.stderr) {
		p.app.say("%s", text)
		p.timer.Reset(logEvery)
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(p.app.stderr), progressbar.OptionSetWidth(16),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	p.bar.Describe(text)
	_ = p.bar.Set(min(barSteps-1, int(p.latest.Fraction*barSteps)))
	p.timer.Reset(redrawEvery)
}
