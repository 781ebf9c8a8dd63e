package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/internal/testutil/testserver"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestLosingANode(t *testing.T) {
	if testing.Short() {
		t.Skip("starts three nodes")
	}
	nodes, err := testserver.StartOpenSearch(testserver.NeedOpenSearch(t), 3)
	check(t, err)
	defer nodes.Close()
	const repos = 6
	var readers [2]*cluster.Cluster // by the number of replicas
	admin := siteAt(t, nodes.URLs[1])
	for replicas := range readers {
		s := siteAt(t, strings.Join(nodes.URLs, ","))
		c, ix := s.open(cluster.WithShards(3, replicas)), s.index(writeVersion(t, 1))
		for i := range repos {
			publish(t, c, ix, fmt.Sprint("shop", i), "v1")
		}
		readers[replicas] = c
		// The heads must survive, so that the loss is of some shards only.
		admin.send(http.MethodPut, "/"+s.namespace+"-v1-heads/_settings", `{"number_of_replicas":1}`)
	}
	admin.send(http.MethodGet, "/_cluster/health?wait_for_status=green&wait_for_no_relocating_shards=true&timeout=2m", "")
	all := retrieve.Query{Text: "upload", Limit: 100}
	before := search(t, readers[1], all)
	equal(t, "hits without a replica", len(search(t, readers[0], all).Fragments), versionFiles)

	nodes.Kill(0)
	equal(t, "with a replica", places(search(t, readers[1], all)), places(before))
	for i := range repos {
		_, err := versionSeen(t, readers[1], fmt.Sprint("shop", i))
		check(t, err)
		if _, err := versionSeen(t, readers[0], fmt.Sprint("shop", i)); err != nil {
			fails(t, err, "add a replica")
		}
	}
	_, err = readers[0].Search(t.Context(), all)
	fails(t, err, "add a replica")
}
