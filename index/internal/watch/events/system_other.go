//go:build !linux

package events

import "io/fs"

// Neither of these need know here: events are not ordered, so every search compares the tree.
func remoteFileSystem(string) string { return "" }
func hasOtherLinks(fs.FileInfo) bool { return false }
