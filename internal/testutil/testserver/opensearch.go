package testserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These trade a node's peak speed for a quick start.
const jvmOptions = `-Xms512m
-Xmx512m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-Xshare:auto
-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}
-javaagent:agent/opensearch-agent.jar
--add-modules=jdk.incubator.vector
`

const nodeSettings = `node.name: node%[1]d
path.data: %[2]s/data
path.logs: %[2]s/logs
network.host: 127.0.0.1
http.port: %[3]d
transport.port: %[4]d
discovery.seed_hosts: [%[5]s]
cluster.initial_cluster_manager_nodes: [%[6]s]
cluster.routing.allocation.disk.threshold_enabled: false
indices.breaker.total.use_real_memory: false
`

const logSettings = `appender.console.type = Console
appender.console.name = console
rootLogger.level = info
rootLogger.appenderRef.console.ref = console
`

// OpenSearch is a cluster of real nodes.
type OpenSearch struct {
	URLs  []string // of each node; the first is named node0
	nodes []*process
	dir   string
}

// NeedOpenSearch returns the folder that .ci/opensearch has filled.
func NeedOpenSearch(t testing.TB) string {
	t.Helper()
	return Need(t, "INDEXER_TEST_OPENSEARCH", "a folder that .ci/opensearch has filled")
}

// StartOpenSearch returns once the nodes have formed a cluster. Close it after use.
func StartOpenSearch(installation string, nodes int) (_ *OpenSearch, err error) {
	o := &OpenSearch{}
	if o.dir, err = os.MkdirTemp("", "opensearch"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			o.Close()
		}
	}()
	ports, err := freePorts(2 * nodes)
	if err != nil {
		return nil, err
	}
	var seeds, names []string
	for i := range nodes {
		seeds, names = append(seeds, fmt.Sprintf(`"127.0.0.1:%d"`, ports[nodes+i])), append(names, fmt.Sprint("node", i))
	}
	for i, name := range names {
		dir := filepath.Join(o.dir, name)
		settings := fmt.Sprintf(nodeSettings, i, dir, ports[i], ports[nodes+i], strings.Join(seeds, ","), strings.Join(names, ","))
		node, err := startNode(installation, dir, settings)
		if err != nil {
			return nil, err
		}
		o.nodes, o.URLs = append(o.nodes, node), append(o.URLs, fmt.Sprint("http://127.0.0.1:", ports[i]))
	}
	for i, node := range o.nodes {
		if err := node.await(fmt.Sprintf("%s/_cluster/health?wait_for_nodes=%d&wait_for_status=green", o.URLs[i], nodes)); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func startNode(installation, dir, settings string) (*process, error) {
	config := filepath.Join(dir, "config")
	failures := []error{os.MkdirAll(config, 0o700)}
	for name, text := range map[string]string{"opensearch.yml": settings, "jvm.options": jvmOptions, "log4j2.properties": logSettings} {
		failures = append(failures, os.WriteFile(filepath.Join(config, name), []byte(text), 0o644))
	}
	// OpenSearch refuses to run as root, so the node may be another user.
	failures = append(failures, os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777), os.Chmod(config, 0o777))
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	command := exec.Command(filepath.Join(installation, "libexec", "opensearch", "bin", "opensearch"))
	command.Dir, command.SysProcAttr = dir, attributes(true)
	command.Env = []string{
		"PATH=/usr/bin:/bin", "OPENSEARCH_JAVA_HOME=" + filepath.Join(installation, "lib", "jvm"),
		"OPENSEARCH_PATH_CONF=" + config, "OPENSEARCH_TMPDIR=" + dir,
	}
	return start(command, dir+".log")
}

// Kill ends a node without notice.
func (o *OpenSearch) Kill(node int) { o.nodes[node].kill() }

// Close ends the nodes, and deletes their data.
func (o *OpenSearch) Close() {
	for _, node := range o.nodes {
		node.kill()
	}
	_ = os.RemoveAll(o.dir)
}
