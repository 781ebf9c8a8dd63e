//go:build !linux

package manifest

import "os"

func readLarge(path string) ([]byte, error) { return os.ReadFile(path) }
