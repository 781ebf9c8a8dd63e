package verbs

import (
	"context"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/language"
	"github.com/codeindex-go/indexer/retrieve"
)

// All returns every verb.
func All() []Verb {
	return []Verb{search, grep, outline, definitions, references, similar, callers, callees, impact}
}

var search = define(Verb{
	Name: "search",
	Command: Help{
		Name: "search QUERY", Summary: "Find the fragments that answer a question",
		Details: `Find the fragments that answer a question, a name or a whole bug report.
The index is built or refreshed first. A QUERY of - is read from standard input.`,
		Example: `  indexer search "where are failed uploads retried"
  indexer search parseHeader --lang go --exclude '*_test.go'
  indexer search - --files -k 5 < bug-report.txt`,
	},
	Tool: Help{
		Name: "search", Summary: "Search code",
		Details: "Find code by what it does or by the words in it, and get the best-matching fragments with their paths and lines. " +
			"Start here when you do not know the name or the file. The result is a ranked sample, never every match: " +
			"for all uses of a name call references, and for where it is defined call definition.",
	},
	Agent: Help{Name: "search_code", Details: "Find the code that answers a question. The result is a ranked sample, not every match."},
}, retrieve.Searcher.Search, func(q *retrieve.Query) []Param {
	modes := []string{string(retrieve.Hybrid), string(retrieve.Lexical), string(retrieve.Semantic), string(retrieve.Outline)}
	q.Mode = retrieve.Hybrid
	return append(
		listParams(q, Param{Role: Words, Key: "query", About: "What the code does, in plain words; or identifiers, an error message, " +
			"a stack trace or a whole bug report. Not a regular expression."}),
		Param{Value: (*string)(&q.Mode), Flag: "mode", Usage: "the evidence to use: " + strings.Join(modes, ", "), Choices: modes},
		Param{Value: &q.Explain, Flag: "explain", Usage: "show each signal's share of the score"},
	)
}, newFragments)

type grepper interface {
	Grep(context.Context, retrieve.GrepQuery) (retrieve.Matches, error)
}

var grep = define(Verb{
	Name: "grep",
	Command: Help{
		Name: "grep PATTERN [PATH...]", Summary: "Show every line that matches a regular expression",
		Details: `Show every line of the indexed files that matches a regular expression, with the symbol around it.
The flags are ripgrep's, and so is the exit status: 1 for no match, and 2 for a failure.`,
		Example: `  indexer grep 'retr(y|ies)\b' src -i
  indexer grep -F '<=>' -t cpp -l
  indexer grep -w -e TODO -e FIXME -g '!*_test.go' -C 2`,
	},
	Tool: Help{
		Name: "grep", Summary: "Find every match",
		Details: "Get every line that matches a regular expression, under its file and symbol, and their total. " +
			"Use it for exact text, or to show that something is absent. It is indexed, so it is quicker than running grep.",
	},
}, grepper.Grep, func(q *retrieve.GrepQuery) []Param {
	return slices.Concat([]Param{
		{Role: Pattern, Value: &q.Patterns, Flag: "regexp,e", Usage: "a `pattern`; may be repeated", Key: "pattern", About: "A regular expression, as in ripgrep. It matches within one line."},
	}, scopeParams(&q.Scope), []Param{
		{Role: Filter, Value: &q.Globs, Flag: "glob,g", Usage: "only this `glob`, or after ! not; may be repeated", Key: "glob", About: "Only this glob, or after ! not."},
		{Value: &q.Fixed, Flag: "fixed-strings,F", Usage: "take the pattern as plain text", Key: "fixed", About: "Take the pattern as plain text."},
		{Value: &q.IgnoreCase, Flag: "ignore-case,i", Usage: "ignore case", Key: "ignore_case", About: "Ignore case."},
		{Value: &q.SmartCase, Flag: "smart-case,S", Usage: "ignore case, unless the pattern has a capital"},
		{Value: &q.Word, Flag: "word-regexp,w", Usage: "match only whole words"},
		{Value: &q.WholeLine, Flag: "line-regexp,x", Usage: "match only whole lines"},
		{Value: &q.FilesOnly, Flag: "files-with-matches,l", Usage: "show only the paths"},
		{Value: &q.Count, Flag: "count,c", Usage: "show only each file's number of matching lines", Key: "count", About: "List only the files, each with its count."},
		{Value: &q.OnlyMatching, Flag: "only-matching,o", Usage: "show only the matches, each on its own line"},
		{Value: &q.PerFile, Flag: "max-count,m", Usage: "the most lines of each file"},
		{Value: &q.After, Flag: "after-context,A", Usage: "show this many lines after each match"},
		{Value: &q.Before, Flag: "before-context,B", Usage: "show this many lines before each match"},
		{Value: &q.Context, Flag: "context,C", Usage: "show this many lines around each match", Key: "context", About: "Lines to show around each match."},
		{Value: &q.Width, Flag: "max-columns,M", Usage: "cut longer lines to this many bytes", ToolDefault: 300},
		{Role: Limit, Value: &q.Limit, Flag: "limit,k", Usage: "the most lines to show (default 200000)", Key: "k", About: "The most lines. Default: 50.", ToolDefault: 50},
	})
}, newMatches)

var outline = define(Verb{
	Name: "outline",
	Command: Help{
		Name: "outline [PATH]", Summary: "List a file's symbols, or map a directory",
		Example: `  indexer outline src/upload.go
  indexer outline src --max-tokens 500`,
	},
	Tool: Help{
		Name: "outline", Summary: "Outline a file or directory",
		Details: "List the symbols of a file with their line ranges, or map a directory by its entry points and most used signatures. " +
			"It returns no bodies, so it is a cheap way to learn a layout and choose which lines to read.",
	},
	Agent: Help{Name: "outline_code", Details: "List a file's symbols with their lines, or the main ones of a directory."},
}, retrieve.Navigator.Outline, func(q *retrieve.OutlineQuery) []Param {
	return []Param{
		{Role: Path, Value: &q.Path, Key: "path", About: "A file or directory. Default: the whole repository."},
		repoParam(&q.Repo),
		{
			Role: Budget, Value: &q.MaxTokens, Flag: "max-tokens", Usage: "the budget (default 2000 for a directory, none for a file)",
			Key: "max_tokens", About: "The budget. Default: 2000 for a directory, none for a file.",
		},
	}
}, newOutlines)

var definitions = define(Verb{
	Name:    "definitions",
	Command: Help{Name: "def NAME", Summary: "Show where a name is defined", Example: "  indexer def Server.Shutdown\n  indexer def http.Client.Do"},
	Tool: Help{
		Name: "definition", Summary: "Find a definition",
		Details: "Get the whole definition of a function, method, type or constant whose name you know, with its doc comment; " +
			"of a large type, its head and members. If several things have the name, all are counted; qualify it (Server.Close) to choose. " +
			"A name that the code imports (http.Client.Do) is shown from the installed dependency.",
	},
	Agent: Help{Name: "find_definition", Details: "Show where a name is defined."},
}, retrieve.Navigator.Definitions, nameParams, newFragments)

var references = define(Verb{
	Name: "references",
	Command: Help{
		Name: "refs NAME", Summary: "Show the uses of a symbol",
		Details: `Show the uses of a symbol, given by its name or by the PATH:LINE of its definition or of a use.
Each use is resolved by imports, scopes and types, or else is listed as possible.
Namesakes, comments, strings and prose are counted, and listed with --mentions.`,
		Example: `  indexer refs Server.Close
  indexer refs src/upload.go:42
  indexer refs parseHeader --mentions`,
	},
	Tool: Help{
		Name: "references", Summary: "Find references",
		Details: "Get the uses of one symbol, one line each, and their total: use it before a rename or a change of signature. " +
			"Uses are resolved by imports, scopes and types, or else listed as possible. " +
			"Other things of that name, comments and strings are only counted.",
	},
}, retrieve.Navigator.References, func(q *retrieve.Query) []Param {
	params := listParams(q, Param{Role: Name, Key: "name", About: "An identifier, such as parseHeader or Server.Close, or the PATH:LINE of a definition or a use."})
	limit := &params[slices.IndexFunc(params, func(p Param) bool { return p.Role == Limit })]
	limit.Usage, limit.About = "the most lines to show (default 100), or with --json fragments (default 10)", "The most lines, up to 1000. Default: 100."
	return append(params,
		Param{
			Value: &q.Mentions, Flag: "mentions", Usage: "also list namesakes, comments, strings and prose",
			Key: "mentions", About: "Also list namesakes, comments, strings and prose.",
		},
		Param{Role: Brief, Value: &q.Brief}, Param{Role: Deadline, Value: &q.DeadlineMS},
	)
}, newFragments)

var similar = define(Verb{
	Name:    "similar",
	Command: Help{Name: "similar PATH:LINE", Summary: "Find code like the fragment at a line", Example: "  indexer similar src/upload.go:42"},
	Tool: Help{
		Name: "similar", Summary: "Find similar code",
		Details: "Find code that resembles the fragment at a line of a file: duplicates, parallel implementations, " +
			"other places that may need the same fix. The result is a ranked sample.",
	},
}, retrieve.Navigator.Similar, func(q *retrieve.Query) []Param {
	return listParams(q, Param{Role: Place, Key: "path", About: "The file that holds the example."})
}, newFragments)

type callFinder interface {
	Calls(context.Context, retrieve.CallsQuery) (retrieve.Calls, error)
}

var callers = define(Verb{
	Name: "calls",
	Command: Help{
		Name: "callers NAME", Summary: "Show what calls a symbol, and what calls that",
		Details: `Show what calls a symbol, given by its name or by PATH:LINE, as a tree.
A call through an interface or a base, or on a receiver of unknown type, is marked as possible.`,
		Example: `  indexer callers Server.Close
  indexer callers src/upload.go:42 --depth 3 --exclude '*_test.go'`,
	},
	Tool: Help{
		Name: "calls", Summary: "Follow calls",
		Details: "Get the tree of a function's callers, or of its callees, through interfaces and overrides. " +
			"Use it to trace how code is reached, or what it runs, in one call. It returns places, and no code.",
	},
}, callFinder.Calls, func(q *retrieve.CallsQuery) []Param {
	return append(callsParams(q), Param{Value: &q.Callees, Key: "callees", About: "Follow what it calls, instead of what calls it."})
}, newCalls)

var callees = define(Verb{
	Name: "calls",
	Command: Help{
		Name: "callees NAME", Summary: "Show what a symbol calls, and what that calls",
		Details: `Show what a symbol, given by its name or by PATH:LINE, calls in the repository, as a tree.
The overrides and implementations that a call may reach are marked as possible.`,
		Example: "  indexer callees Server.Close --depth 2",
	},
}, callFinder.Calls, func(q *retrieve.CallsQuery) []Param {
	q.Callees = true
	return callsParams(q)
}, newCalls)

func callsParams(q *retrieve.CallsQuery) []Param {
	return append([]Param{
		{Role: Name, Value: &q.Text, Key: "name", About: "An identifier, such as parseHeader or Server.Close, or the PATH:LINE of a definition or a call."},
		{Value: &q.Depth, Flag: "depth", Usage: "how many calls to follow in a row (default 1)", Key: "depth", About: "How many calls to follow in a row, up to 20. Default: 1."},
		{Role: Limit, Value: &q.Limit, Flag: "limit,k", Usage: "the most calls to show (default 100)", Key: "k", About: "The most calls, up to 1000. Default: 100."},
	}, scopeParams(&q.Scope)...)
}

type impactFinder interface {
	Impact(context.Context, retrieve.ImpactQuery) (retrieve.Impact, error)
}

var impact = define(Verb{
	Name: "impact",
	Command: Help{
		Name: "impact [REV]", Summary: "Show what a change touches, and the tests that reach it",
		Details: `Show the symbols that a change edits, what uses them, the tests that reach them, and similar code that may need the same change.
It compares the working tree with HEAD, or with REV, which may be a range. A REV of - reads a patch from standard input.`,
		Example: `  indexer impact
  indexer impact main... --depth 2
  git diff --staged | indexer impact -`,
	},
	Tool: Help{
		Name: "impact", Summary: "Show the impact of a change",
		Details: "Get the symbols that a change edits, what uses them, the tests that reach them, and similar code that may need the same fix. " +
			"Call it after editing, to choose tests and find what you missed, or to review a branch. By default the change is all that is not committed.",
	},
}, impactFinder.Impact, func(q *retrieve.ImpactQuery) []Param {
	return append([]Param{
		{Role: Revision, Value: &q.Rev, Key: "rev", About: "The commit to compare the working tree with, or a range such as main...HEAD. Default: HEAD."},
		{Role: Patch, Value: &q.Patch, Key: "patch", About: "A unified diff, applied or not, instead of rev."},
		{
			Value: &q.Depth, Flag: "depth", Usage: "how many uses in a row to list as affected (default 1)",
			Key: "depth", About: "How many uses in a row to list as affected, up to 20. Default: 1. Tests are sought farther.",
		},
		{Role: Limit, Value: &q.Limit, Flag: "limit,k", Usage: "the most places in each list (default 30)", Key: "k", About: "The most places in each list, up to 1000. Default: 30."},
	}, scopeParams(&q.Scope)...)
}, newImpact)

func nameParams(q *retrieve.Query) []Param {
	return listParams(q, Param{Role: Name, Key: "name", About: "An identifier, such as parseHeader or Server.Close."})
}

func repoParam(value any) Param {
	return Param{Role: Repos, Value: value, Key: "repo", About: "Only this repository, by root or name."}
}

// listParams are those of every verb that answers with fragments.
func listParams(q *retrieve.Query, subject Param) []Param {
	subject.Value = &q.Text
	paths := Param{Role: Filter, Value: &q.Paths, Flag: "path", Usage: "only this directory or `glob`; may be repeated"}
	if subject.Key != "path" {
		paths.Key, paths.About = "path", "Only this directory, file or glob, such as src/net or **/*_test.go."
	}
	return []Param{
		subject, repoParam(&q.Repos), paths,
		{Role: Filter, Value: &q.Exclude, Flag: "exclude", Usage: "not this directory or `glob`; may be repeated"},
		{
			Role: Limit, Value: &q.Limit, Flag: "limit,k", Usage: "the most results to show (default 10)",
			Key: "k", About: "The most results, up to 1000. Default: 10.",
		},
		{
			Value: &q.Languages, Flag: "lang", Usage: "only this `language`; may be repeated", Choices: language.Names(),
			Key: "lang", About: "Only this language, such as go, python or typescript.",
		},
		{
			Role: Budget, Value: &q.MaxTokens, Flag: "max-tokens", Usage: "pack whole fragments into this many tokens",
			Key: "max_tokens", About: "Return as many whole fragments as fit in this many tokens.",
		},
		{Value: &q.Files, Flag: "files", Usage: "show each file once, with its best fragment"},
	}
}

// scopeParams are those of a verb that follows uses from symbol to symbol.
func scopeParams(s *retrieve.Scope) []Param {
	return []Param{
		repoParam(&s.Repos),
		{
			Role: Filter, Value: &s.Paths, Flag: "path", Usage: "only this directory or `glob`; may be repeated",
			Key: "path", About: "Only this directory, file or glob, such as src/net.",
		},
		{Role: Filter, Value: &s.Exclude, Flag: "exclude", Usage: "not this directory or `glob`; may be repeated"},
		{Value: &s.Languages, Flag: "lang", Usage: "only this `language`; may be repeated", Choices: language.Names()},
		{Role: Deadline, Value: &s.DeadlineMS},
	}
}
