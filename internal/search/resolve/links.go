package resolve

// Links is what one file uses.
type Links struct {
	Path    string
	Symbols []Symbol        // those of other files that it is known to use, once each
	Names   map[string]bool // that are resolved in it, to whatever symbol
}

// Links resolves every name in some files. It leaves out those that cannot be parsed.
func (r *Resolver) Links(paths []string) (all []Links) {
	found := make([]Links, len(paths))
	each(len(paths), func(i int) {
		uses := r.In(paths[i])
		if r.file(paths[i]) == nil || r.Err() != nil {
			return
		}
		links, seen := Links{Path: paths[i], Names: map[string]bool{}}, map[symbol]bool{}
		for _, use := range uses {
			if use.Match == Resolved && (len(use.Targets) > 0 || use.Import != nil) {
				links.Names[use.Name] = true
			}
			for _, target := range use.Targets {
				if use.Match == Resolved && target.Path != paths[i] && !seen[target.symbol] {
					seen[target.symbol], links.Symbols = true, append(links.Symbols, target)
				}
			}
		}
		found[i] = links
	})
	for _, links := range found {
		if links.Path != "" {
			all = append(all, links)
		}
	}
	return all
}
