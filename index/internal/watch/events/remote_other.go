//go:build !linux

package events

// remoteFileSystem need not know here: events are not ordered, so every search compares the tree.
func remoteFileSystem(string) string { return "" }
