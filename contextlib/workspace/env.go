package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/internal/mask"
)

// environment returns this process's variables without those that hold secrets, and the values of those.
func environment() (env, withheld []string) {
	// A shorter value, or a path, would be masked where it is no secret.
	const shortestSecret = 8
	env = []string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case !isSecretVariable(name) && mask.Text(variable) == variable:
			env = append(env, variable)
		case len(value) >= shortestSecret && !filepath.IsAbs(value):
			withheld = append(withheld, value)
		}
	}
	return env, withheld
}

func isSecretVariable(name string) bool {
	name = "_" + strings.ToUpper(name)
	for _, ending := range []string{"_KEY", "APIKEY", "TOKEN", "_PASS", "PASSWD", "PASSPHRASE", "CREDENTIALS", "_PAT", "MYSQL_PWD"} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return strings.Contains(name, "SECRET") || strings.Contains(name, "PASSWORD") || strings.Contains(name, "_API_KEY")
}
