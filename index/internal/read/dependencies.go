package read

import (
	"context"
	"sync"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/installed"
)

func (c *code) Dependencies(ctx context.Context) *installed.Finder {
	finder := &installed.Finder{Root: c.view.Root, Parse: c.Parse}
	exclusions := sync.OnceValues(func() (func(string) string, error) {
		current, err := c.view.repo.Files.Load()
		if err != nil {
			return nil, err
		}
		return current.Walker.UserExclusions()
	})
	finder.FollowLinks = c.view.Tree.FollowLinks
	finder.Excluded = func(path string) string {
		excluded, err := exclusions()
		if err != nil {
			return "your exclusions cannot be read: " + err.Error()
		}
		return excluded(path)
	}
	finder.Symbols = func(language string, src []byte) []segment.Symbol {
		cutter := c.borrowCutter()
		defer c.returnCutter(cutter)
		file, _, _ := cutter.Cut(ctx, "", language, src) // it fails only once ctx has ended, which the caller reports
		return file.Symbols
	}
	return finder
}
