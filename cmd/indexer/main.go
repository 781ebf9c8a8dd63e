// Command indexer indexes source code and searches it.
package main

import (
	"os"

	"github.com/codeindex-go/indexer/frontend/cli"
)

func main() { os.Exit(cli.Main()) }
