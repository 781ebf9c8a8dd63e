package walk

import (
	"strings"

	"github.com/codeindex-go/indexer/internal/settings"
)

// Reasons that involve no ignore rule.
const (
	skipDependency  = "dependency directory"
	skipCache       = "cache directory"
	skipVCS         = "version control data"
	skipLockFile    = "lock file"
	skipBinary      = "binary file type"
	skipDrawing     = "vector image"
	skipMinified    = "minified file name"
	skipSourceMap   = "source map"
	skipSecret      = "secret: name of a key or credentials file"
	skipSecretDir   = "secret: directory of keys or credentials"
	skipWorktree    = "linked worktree of this repository"
	skipExcluded    = "excluded directory"
	skipOutsideRoot = "outside the root"
)

// reasons maps each of the space-separated names to its reason.
func reasons(names map[string]string) map[string]string {
	byName := map[string]string{}
	for reason, list := range names {
		for name := range strings.FieldsSeq(list) {
			byName[name] = reason
		}
	}
	return byName
}

// Names that people also give to their own source (build, bin, deps, target,
// env, third_party) do not belong here.
var dirReasons = reasons(map[string]string{
	skipDependency: `node_modules bower_components jspm_packages .pnpm-store .yarn site-packages dist-packages
		__pypackages__ .venv .tox .nox .eggs .terraform .dart_tool .pub-cache .stack-work elm-stuff`,
	skipCache: `__pycache__ .mypy_cache .pytest_cache .ruff_cache .ipynb_checkpoints .gradle .next .nuxt
		.svelte-kit .parcel-cache .turbo .zig-cache`,
	skipVCS:       `.hg .svn .bzr .jj`,
	skipSecretDir: `.ssh .gnupg .aws .kube`,
})

var fileReasons = reasons(map[string]string{
	skipLockFile: `package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json go.sum go.work.sum
		package.resolved .terraform.lock.hcl .pnp.cjs .pnp.loader.mjs`,
	skipBinary: `.ds_store thumbs.db`,
	skipSecret: `id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk .netrc _netrc .npmrc .pypirc .pgpass
		.htpasswd .git-credentials .dockercfg .s3cfg .boto .vault-token .dev.vars kubeconfig`,
})

var extensionReasons = reasons(map[string]string{
	skipLockFile: `.lock .lockb .lockfile`,
	skipBinary: `.png .jpg .jpeg .gif .bmp .ico .icns .webp .avif .heic .tif .tiff .psd .xcf
		.mp3 .mp4 .m4a .wav .ogg .flac .avi .mov .mkv .webm .ttf .otf .ttc .woff .woff2 .eot
		.zip .tar .gz .tgz .bz2 .xz .zst .lz4 .7z .rar .jar .war .aar .apk .whl .egg .nupkg .deb .rpm .dmg .iso
		.exe .dll .so .dylib .a .o .ko .syso .rlib .class .dex .pyc .pyo .pyd .wasm .beam
		.pdf .docx .xls .xlsx .ppt .pptx .odt .ods .sqlite .sqlite3 .parquet .npy .npz .pickle
		.onnx .safetensors .gguf .h5`,
	skipDrawing: `.svg .eps`,
	skipSecret:  `.pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .keytab .tfstate .tfvars .kubeconfig`,
})

// fileReason is the verdict on a file by its name alone.
func fileReason(name string) string {
	name = lowerASCII(name)
	ext := extension(name)
	stem := name[:len(name)-len(ext)]
	if isSecretName(name) {
		return skipSecret
	}
	if reason := fileReasons[name]; reason != "" {
		return reason
	}
	switch ext {
	case ".js", ".mjs", ".cjs", ".css":
		if strings.HasSuffix(stem, ".min") {
			return skipMinified
		}
	case ".map":
		switch extension(stem) {
		case ".js", ".mjs", ".cjs", ".css", ".ts":
			return skipSourceMap
		}
	}
	return extensionReasons[ext]
}

// marks records which of markNames a directory holds.
type marks uint16

// The ignore files come first, in the order of their layers.
var markNames = [...]string{
	".gitignore", ".indexerignore", ".cursorignore", ".cursorindexingignore", ".codeiumignore", ".warpindexingignore",
	".git", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".cargo-checksum.json", "modules.txt", "autoload.php", "Manifest.lock",
	settings.RepoFile,
}

// Each kind of ignore file is a layer: a negation acts within its own.
const (
	gitLayer = iota
	ownLayer
	firstToolLayer
	layerCount = 6
)

const (
	markGit marks = 1 << (layerCount + iota)
	markVirtualenv
	markConda
	markCache
	markCrate
	markGoVendor
	markComposer
	markPods
	markSettings
)

func markOf(name string) marks {
	for i, known := range &markNames {
		if name == known {
			return 1 << i
		}
	}
	return 0
}

// isVendored reports whether a package manager filled the directory. A vendor
// directory without such a sign may well hold the project's own source.
func isVendored(dir string, found marks) bool {
	switch baseName(dir) {
	case "vendor":
		return found&(markGoVendor|markComposer) != 0
	case "bundle":
		return baseName(parentDir(dir)) == "vendor"
	case "Pods":
		return found&markPods != 0
	}
	return found&markCrate != 0
}

// IsRuleFile reports whether creating, changing or removing the root-relative
// path can change what is left out in its directory and below.
func IsRuleFile(path string) bool {
	mark, dirName := markOf(baseName(path)), baseName(parentDir(path))
	switch mark {
	case markGoVendor, markComposer:
		return dirName == "vendor"
	case markPods:
		return dirName == "Pods"
	}
	return mark != 0
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func parentDir(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// dirPrefix is what the paths inside dir start with.
func dirPrefix(dir string) string {
	if dir == "" {
		return ""
	}
	return dir + "/"
}
