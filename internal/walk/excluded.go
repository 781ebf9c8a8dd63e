package walk

// Excluded is [Walker.Allows] for several paths. It returns the reasons of those that are left out.
func (w *Walker) Excluded(paths []string) map[string]string {
	excluded := map[string]string{}
	for _, path := range paths {
		if skip := w.Allows(path); skip != "" {
			excluded[path] = skip
		}
	}
	return excluded
}
