package walk_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

func TestSecretNames(t *testing.T) {
	w := newWalker(t, newTree(t, nil), walk.Options{})
	for want, paths := range map[bool]string{
		true: `secrets.prod.yaml,config/secrets.eu-west.yml,prod.secrets.json,secrets-staging.toml,dev_credentials.json,.secrets.toml,
			secrets.yaml.bak,secrets copy.yaml,credentials (1).json,#.env#,.#.env,.env~,.env.~2~,.env.swp,.env-prod,.env_old,.env2,.envrc.local,
			prod.env.orig,.env copy,#secrets.yml#,.secrets.yml.swp,id_rsa.old,id_rsa_backup,server.key.2024-01-31,tls.pem~,.npmrc.bak,
			prod.tfstate.backup,terraform.tfstate.1700000000.backup,a.tfvars.json,kubeconfig.yaml,kubeconfig-prod,.credentials.json,
			a/b/.ssh/config,.aws/credentials`,
		false: `.envoy.js,.environment.ts,bin/credentials,credentials.go,secrets.py,secrets_test.go,.env.example,.env.example~,
			secrets.example.yaml,secrets.schema.json,external-secrets.yaml,secrets-manager.json,id_rsa.pub,main.go.bak,#main.go#,~,#,ls.1,
			docs/ssh/config,key.go,notes (1).txt`,
	} {
		for path := range strings.SplitSeq(paths, ",") {
			path = strings.TrimSpace(path)
			if walk.IsSecret(path) != want || strings.HasPrefix(w.Allows(path), "secret") != want {
				t.Errorf("%s: IsSecret is %t and Allows says %q", path, walk.IsSecret(path), w.Allows(path))
			}
		}
	}
}
