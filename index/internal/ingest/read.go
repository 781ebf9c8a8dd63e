package ingest

import (
	"sync"

	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/merkle"
)

var followedRoots sync.Map

// FollowLinks sets whether [Open] follows the links that lead out of root, in this process.
func FollowLinks(root string, follow bool) { followedRoots.Store(root, follow) }

// Tree returns the files of a root.
func Tree(root string) *tree.Tree {
	follow, _ := followedRoots.Load(root)
	return &tree.Tree{Root: root, FollowLinks: follow == true}
}

// Open is [tree.Tree.Open].
func Open(root, path string) (tree.File, error) { return Tree(root).Open(path) }

// Text is [tree.Tree.Text].
func Text(root, path string, size int64, hash merkle.Hash) ([]byte, bool) {
	return Tree(root).Text(path, size, hash)
}
