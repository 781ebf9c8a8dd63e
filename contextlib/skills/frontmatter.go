package skills

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// The limits of the Agent Skills format, in characters.
const (
	maxName        = 64
	maxDescription = 1024
)

// maxFrontMatter bounds the work of parsing, in bytes.
const maxFrontMatter = 32 << 10

type document struct {
	name, description, body string
	userOnly                bool // the model may not invoke it
}

// parse reads a SKILL.md that has been decoded to UTF-8 with LF line ends.
func parse(content string) (document, error) {
	head, body, err := split(content)
	if err != nil {
		return document{}, err
	}
	var fields struct {
		Name, Description string
		UserOnly          string `yaml:"disable-model-invocation"` // a string, since people quote it too
	}
	if err := yaml.Unmarshal([]byte(head), &fields); err != nil {
		return document{}, fmt.Errorf("its front matter is not valid (quote a value that has a colon): %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	description := strings.Join(strings.Fields(strings.ToValidUTF8(fields.Description, "?")), " ")
	switch length := utf8.RuneCountInString(description); {
	case fields.Name == "":
		return document{}, errors.New("its front matter has no name; add one")
	case !isName(fields.Name):
		return document{}, fmt.Errorf("%q is no name; use up to %d lower-case letters and digits, with single hyphens between", fields.Name, maxName)
	case length == 0:
		return document{}, errors.New("its front matter has no description; say what the skill does and when to use it")
	case length > maxDescription:
		return document{}, fmt.Errorf("its description has %d characters; shorten it to %d", length, maxDescription)
	}
	userOnly := !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(fields.UserOnly))
	return document{fields.Name, description, strings.TrimLeft(body, "\n"), userOnly}, nil
}

// split leaves the opening line in head, so that YAML's errors have the file's line numbers.
func split(content string) (head, body string, err error) {
	at := 0
	for line := range strings.Lines(content) {
		switch isFence := strings.TrimRight(line, " \t\n") == "---"; {
		case at == 0 && !isFence:
			return "", "", errors.New("it has no front matter; begin it with a line of ---, a name, a description and another ---")
		case at > maxFrontMatter:
			return "", "", fmt.Errorf("its front matter is over %d bytes; end it with a line of ---", maxFrontMatter)
		case at > 0 && isFence:
			return content[:at], content[at+len(line):], nil
		}
		at += len(line)
	}
	return "", "", errors.New("it has no complete front matter; put a name and a description between two lines of ---")
}

func isName(name string) bool {
	foreign := func(r rune) bool { return unicode.IsUpper(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.SplitSeq(name, "-") {
		if word == "" || strings.ContainsFunc(word, foreign) {
			return false
		}
	}
	return utf8.RuneCountInString(name) <= maxName
}
