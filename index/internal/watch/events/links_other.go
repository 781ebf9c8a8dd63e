//go:build !unix

package events

import "io/fs"

// hasOtherLinks need not know here: events are not ordered, so every search compares the tree.
func hasOtherLinks(fs.FileInfo) bool { return false }
