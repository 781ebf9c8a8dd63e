package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/mask"
	"github.com/codeindex-go/indexer/contextlib/internal/toolkit"
)

const maxListedFiles = 200

// NewProvider returns a provider of the skills that [Find] finds in dirs, with
// the tools load_skill and read_skill_file. With ListSkills it lists them, unless
// a Skills entry has; without, it gives the model list_skills to ask.
func NewProvider(dirs ...string) chat.Provider { return provider(slices.Clone(dirs)) }

type provider []string

func (provider) Name() string { return "skills" }
func (provider) Kind() string { return "skills" }

func (p provider) Provide(_ context.Context, turn chat.Turn) (chat.Contribution, error) {
	c, warnings := find(p)
	got := chat.Contribution{Warnings: warnings}
	if len(c) == 0 {
		return got, nil
	}
	got.Instructions = "When a skill's description fits the task, call load_skill before you begin, and do as the skill says."
	got.Tools = []chat.Tool{
		toolkit.New("load_skill", "Load a skill's instructions, and list its files.", c.loadSkill),
		toolkit.New("read_skill_file", "Read one of a skill's files.", c.readFile),
	}
	switch {
	case !turn.Flags.Has(feature.ListSkills):
		got.Tools = append(got.Tools, toolkit.New("list_skills", "List the skills, with their descriptions.",
			func(context.Context, struct{}) (string, error) { return c.list(), nil }))
	case turn.Conversation == nil || !slices.Equal(turn.Conversation.Skills, c.entries()):
		got.Instructions += "\n\n" + c.list()
	}
	return got, nil
}

func (c catalogue) list() string {
	lines := make([]string, len(c))
	for i, skill := range c {
		lines[i] = "- " + skill.Name + ": " + skill.Description
	}
	return strings.Join(lines, "\n")
}

func (c catalogue) open(name string) (located, *os.Root, error) {
	names := make([]string, len(c))
	for i, skill := range c {
		if names[i] = skill.Name; skill.Name == name {
			dir, err := files.Confine(skill.boundary, filepath.Dir(skill.Path))
			if err != nil {
				return skill, nil, err
			}
			folder, err := os.OpenRoot(dir)
			return skill, folder, err
		}
	}
	return located{}, nil, fmt.Errorf("there is no skill %q; the skills are: %s", name, strings.Join(names, ", "))
}

func (c catalogue) loadSkill(_ context.Context, args struct {
	Name string `json:"name"`
}) (string, error) {
	found, folder, err := c.open(args.Name)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	skill, err := load(found.boundary, found.Path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", found.Path, files.Cause(err))
	}
	if skill.userOnly {
		return "", fmt.Errorf("only the user may invoke the skill %q", args.Name)
	}
	skill.body = mask.File(found.Path, skill.body)
	var listed []string
	_ = fs.WalkDir(folder.FS(), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case len(listed) == maxListedFiles:
			listed = append(listed, "(and more)")
			return fs.SkipAll
		case err != nil:
			listed = append(listed, name+" (unreadable)")
		case e.IsDir() && files.IsForeignDir(e.Name()):
			return fs.SkipDir
		case !e.IsDir() && name != "SKILL.md":
			listed = append(listed, name)
		}
		return nil
	})
	if len(listed) == 0 {
		return skill.body, nil
	}
	return fmt.Sprintf("%s\nThe skill's files, in %s:\n%s", skill.body, folder.Name(), strings.Join(listed, "\n")), nil
}

func (c catalogue) readFile(_ context.Context, args struct {
	Name string `json:"name" about:"the skill"`
	Path string `json:"path" about:"relative to the skill's folder"`
}) (string, error) {
	skill, folder, err := c.open(args.Name)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	content, err := skill.read(folder, args.Path)
	if err != nil {
		return "", fmt.Errorf("%s: %w; load_skill lists the files", args.Path, files.Cause(err))
	}
	return mask.File(args.Path, content), nil
}

func (s located) read(folder *os.Root, name string) (string, error) {
	target, err := files.Confine(s.boundary, files.From(folder.Name(), name))
	if err == nil {
		err = files.CheckExclusions(s.boundary, filepath.Join(folder.Name(), "SKILL.md"), target)
	}
	switch {
	case err != nil:
		return "", err
	case folder.Name() == s.boundary: // or this would be a way around the workspace's checks
		return "", errors.New("the skill's folder is the whole project, so its files are read with read_file")
	case s.boundary == "" && filepath.IsLocal(name) && name == filepath.Clean(name): // a dotfile manager links each file
		return files.ReadText(target, files.MaxInstructions)
	}
	return files.ReadTextIn(folder, name, files.MaxInstructions)
}
