// Package secretstest makes up files with secrets, for the tests of every way
// by which text leaves. The values are built at run time, so that no scanner
// takes this repository for leaking.
package secretstest

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

// A File is an ordinary file that holds one secret.
type File struct {
	Path, Text string
	Secrets    []string // the value, or each of its lines
	Kept       string   // text beside the value, which must stay
}

// Alphabets for Random.
const (
	Hex    = "0123456789abcdef"
	Base62 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// Random returns n characters of the alphabet.
func Random(r *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

// Files returns a file of each kind, with values that depend on the seed.
func Files(seed uint64) []File {
	r := rand.New(rand.NewPCG(seed, 0))
	token := func(n int) string { return Random(r, Base62, n) }
	word := func() string { return "plum" + Random(r, "aeioulmn", 6) }
	weak := func() string { return word() + Random(r, "123456789", 2) }
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	var files []File
	add := func(path, kept, layout, secret string) {
		files = append(files, File{path, fmt.Sprintf(layout, secret), []string{secret}, kept})
	}
	const begin, end = "-----BEGIN RSA PRIV" + "ATE KEY-----", "-----END RSA PRIV" + "ATE KEY-----"
	addKey := func(path, kept, layout, separator string, lines int) {
		var body []string
		for range lines {
			body = append(body, Random(r, Base62+"+/", 64))
		}
		body = append(body, token(10)+"==")
		key := begin + separator + strings.Join(body, separator) + separator + end
		files = append(files, File{path, fmt.Sprintf(layout, key), body, kept})
	}

	add(".mcp.json", "GITHUB_PERSONAL_ACCESS_TOKEN", "{\n  \"mcpServers\": {\n    \"github\": {\n      \"env\": {\"GITHUB_PERSONAL_ACCESS_TOKEN\": \"%s\"}\n    }\n  }\n}\n", "gh"+"p_"+token(36))
	add("env/.mcp.json", "TRACKER_TOKEN", "{\n  \"env\": {\n    \"TRACKER_TOKEN\": \"%s\"\n  }\n}\n", token(24))
	add("headers/.mcp.json", "Bearer ", "{\n  \"headers\": {\n    \"Authorization\": \"Bearer %s\"\n  }\n}\n", token(30))
	add("args/.mcp.json", "--api-key", "{\n  \"args\": [\n    \"serve\",\n    \"--api-key\",\n    \"%s\"\n  ]\n}\n", token(20))
	add("site/settings.py", "DEBUG = True", "SECRET_KEY = '%s'\nDEBUG = True\n", "django-insecure-"+Random(r, "abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)", 50))
	add("db/settings.py", "'HOST': 'db'", "DATABASES = {\n    'default': {\n        'PASSWORD': '%s',\n        'HOST': 'db',\n    }\n}\n", word())
	add("fallback/settings.py", "os.environ.get", "import os\n\nMAIL = os.environ.get(\"MAIL_PASSWORD\", \"%s\")\n", weak())
	add("docker-compose.yml", "POSTGRES_PASSWORD: ", "services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: %s\n", word())
	add("list/docker-compose.yml", "MYSQL_ROOT_PASSWORD=", "services:\n  db:\n    environment:\n      - MYSQL_ROOT_PASSWORD=%s\n", word())
	add("default/compose.yaml", "${DB_PASSWORD:-", "services:\n  db:\n    environment:\n      DB_PASSWORD: ${DB_PASSWORD:-%s}\n", weak())
	add("application.properties", "spring.datasource.password=", "spring.datasource.username=shop\nspring.datasource.password=%s\n", word())
	add("app.ini", "[database]", "[database]\npassword = %s\n", weak()+"!")
	add("settings.xml", "</password>", "<server>\n  <password>%s</password>\n</server>\n", weak())
	add("web.config", "SmtpPassword", "<appSettings>\n  <add key=\"SmtpPassword\" value=\"%s\" />\n</appSettings>\n", weak())
	add("service.toml", "api_key = ", "[billing]\napi_key = \"%s\"\n", Random(r, Hex, 32))
	add("deploy.sh", "export AWS_SECRET_ACCESS_KEY=", "#!/bin/sh\nexport AWS_SECRET_ACCESS_KEY=%s\n", token(20)+"/"+token(19))
	add("fetch.sh", "https://example.com/report", "#!/bin/sh\ncurl -s -u deploy:%s https://example.com/report\n", weak())
	add("Dockerfile", "ENV ADMIN_PASSWORD ", "FROM alpine\nENV ADMIN_PASSWORD %s\n", word())
	add("redis.conf", "requirepass ", "port 6379\nrequirepass %s\n", weak())
	add("init.sql", "CREATE USER", "CREATE USER shop IDENTIFIED BY '%s';\n", weak())
	add("database.js", "@db.internal:5432/shop", "export const url = 'postgres://shop:%s@db.internal:5432/shop';\n", word()+"@"+weak())
	add("dsn.go", "@tcp(db:3306)", "package db\n\nconst dsn = \"shop:%s@tcp(db:3306)/shop\"\n", weak())
	add("Store.cs", ";Encrypt=true", "class Store {\n  const string Connection = \"Server=db;User Id=sa;Password=%s;Encrypt=true\";\n}\n", weak())
	add("wp-config.php", "DB_PASSWORD", "<?php\ndefine( 'DB_PASSWORD', '%s' );\n", weak())
	add("client.ts", "const apiKey: string", "const apiKey: string =\n  \"%s\";\n", token(40))
	add("pay.rb", "Stripe.configure", "Stripe.configure(\"%s\")\n", "sk_"+"live_"+token(24))
	add("notes.md", "The bot signs in", "# Notes\n\nThe bot signs in with %s.\n", "xox"+"b-"+Random(r, "123456789", 12)+"-"+Random(r, "123456789", 12)+"-"+token(24))
	add("allowed.py", "gitleaks:allow", "connect(\"%s\")  # gitleaks:allow\n", "AK"+"IA"+"QZ7"+Random(r, "BCDFGHJKLMNPRSTVW23456", 13))
	add("cluster/admin.conf", "token: ", "kind: Config\nusers:\n- name: admin\n  user:\n    token: %s\n", token(32))
	add("cluster/dev.yaml", "client-key-data: ", "kind: Config\nusers:\n- name: dev\n  user:\n    client-key-data: %s\n", encode(begin+"\n"+token(200)))
	add("k8s/store.yaml", "  dsn: ", "apiVersion: v1\ndata:\n  dsn: %s\nkind: Secret\nmetadata:\n  name: store\n", encode(weak()))
	add("k8s/pod.yaml", "name: DB_PASSWORD", "env:\n  - name: DB_PASSWORD\n    value: %s\n", word())
	add("infra/state.json", "master_password", "{\n  \"attributes\": {\n    \"master_password\": \"%s\"\n  }\n}\n", weak())
	add("infra/outputs.json", "\"sensitive\": true", "{\n  \"db_password\": {\n    \"sensitive\": true,\n    \"value\": \"%s\"\n  }\n}\n", weak())
	add("infra/variables.tf", "type    = string", "variable \"db_password\" {\n  type    = string\n  default = \"%s\"\n}\n", weak())
	addKey("values.yaml", "replicas: 2", "replicas: 2\ntls:\n  pem: |\n    %s\n", "\n    ", 50)
	addKey("account.json", "\"signer\"", "{\n  \"project\": \"shop\",\n  \"signer\": \"%s\\n\"\n}\n", `\n`, 4)
	addKey("Signer.java", "class Signer", "class Signer {\n  static final String PEM = \"%s\";\n}\n", "\\n\" +\n      \"", 25)
	addKey("office.ovpn", "remote vpn.example.com", "client\nremote vpn.example.com 1194\n<key>\n%s\n</key>\n", "\n", 25)
	static := []string{Random(r, Hex, 32), Random(r, Hex, 32), Random(r, Hex, 32)}
	text := "dev tun\n<tls-auth>\n-----BEGIN OpenVPN Static key V1-----\n" + strings.Join(static, "\n") + "\n-----END OpenVPN Static key V1-----\n</tls-auth>\n"
	return append(files, File{"static.ovpn", text, static, "dev tun"})
}

// Leaks returns the paths of the files whose secret is in text.
func Leaks(files []File, text string) (paths []string) {
	for _, file := range files {
		for _, secret := range file.Secrets {
			if strings.Contains(text, secret) {
				paths = append(paths, file.Path)
				break
			}
		}
	}
	return paths
}
