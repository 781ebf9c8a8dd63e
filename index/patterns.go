package index

import (
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/search/filter"
)

// resolvePatterns prepares a query's paths for [filter.New]: a name such as
// [slug] is made literal if any of the repositories has it.
func resolvePatterns(patterns []string, manifests []*manifest.Manifest) []string {
	return filter.Resolve(patterns, func(probe filter.Probe) bool {
		for _, m := range manifests {
			if probe.OnDisk(m.Root) {
				return true
			}
			for id := range m.WithPrefix(probe.Prefix) {
				if probe.Matches(m.Path(id)) {
					return true
				}
			}
		}
		return false
	})
}
