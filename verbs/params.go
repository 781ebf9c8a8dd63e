package verbs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/retrieve"
)

// Param is one field of a query.
type Param struct {
	Role Role
	// Value points to the field: a string, an int, a bool or a list of strings.
	Value any
	// Flag is the name on the command line, and after a comma its letter, if it has one.
	Flag, Usage string
	Choices     []string
	// Key is the name in a tool call. Tools lack a parameter that has none.
	Key, About string
	// ToolDefault is the value of an int in a tool call that gives none, where that must be lower than a command's.
	ToolDefault int
}

// Role says what a front end must know of a parameter, such as that it holds paths.
type Role int

// The roles. A verb's first parameter is its subject, which has a role from Pattern on.
const (
	Option Role = iota
	Limit       // the most results
	Budget      // the most tokens
	Repos
	Filter   // directories or globs
	Brief    // set where the answer is read as text
	Deadline // in milliseconds
	Patch    // a diff, which a command reads in place of a Revision of -
	Pattern  // a list of regular expressions
	Words    // free text
	Name     // or PATH:LINE, if the verb takes that
	Place    // PATH:LINE, which a tool takes as path and line
	Path     // a file or directory, by default the root
	Revision // of git, by default HEAD
)

// Strings returns the value of a parameter that is a string or a list.
func (p Param) Strings() []string {
	switch value := p.Value.(type) {
	case *[]string:
		return *value
	case *string:
		if *value != "" {
			return []string{*value}
		}
	}
	return nil
}

// Set sets a parameter that is a list. One that is a string is emptied, unless there is exactly one value.
func (p Param) Set(values ...string) {
	switch value := p.Value.(type) {
	case *[]string:
		*value = values
	case *string:
		if *value = ""; len(values) == 1 {
			*value = values[0]
		}
	}
}

// Param returns the first parameter with a role, or the zero Param.
func (c *Call) Param(role Role) Param {
	if i := slices.IndexFunc(c.Params, func(p Param) bool { return p.Role == role }); i >= 0 {
		return c.Params[i]
	}
	return Param{}
}

// SetTerms tells a verb that heeds it whether its answer is read as text, and the time by which it is due, if there is one.
func (c *Call) SetTerms(asText bool, due time.Time) {
	const least = 500 * time.Millisecond // a sync may have used up the time, and an answer is still wanted
	if brief, ok := c.Param(Brief).Value.(*bool); ok {
		*brief = asText
	}
	if deadline, ok := c.Param(Deadline).Value.(*int); ok && !due.IsZero() {
		*deadline = int(max(time.Until(due), least).Milliseconds())
	}
}

func (p Param) required() bool {
	return p.Role == Pattern || p.Role == Words || p.Role == Name || p.Role == Place
}

const lineKey = "line"

// Schema returns the JSON Schema of a tool's arguments. A list is given as one string.
func (c *Call) Schema() json.RawMessage {
	type property struct {
		Type        string `json:"type"`
		Description string `json:"description"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
		Additional bool                `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]property{}}
	for _, p := range c.Params {
		if p.Key == "" {
			continue
		}
		kind := "string"
		switch p.Value.(type) {
		case *int:
			kind = "integer"
		case *bool:
			kind = "boolean"
		}
		if schema.Properties[p.Key] = (property{kind, p.About}); p.required() {
			schema.Required = append(schema.Required, p.Key)
		}
		if p.Role == Place {
			schema.Properties[lineKey] = property{"integer", "Any line of it, counting from 1."}
			schema.Required = append(schema.Required, lineKey)
		}
	}
	data, _ := json.Marshal(schema) // plain data
	return data
}

// Decode fills in the query from a tool's arguments.
func (c *Call) Decode(arguments []byte) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(string(arguments)), "{}")), &given); err != nil {
		return fmt.Errorf("%w: the arguments are not a JSON object: %w", retrieve.ErrInvalid, err)
	}
	take := func(key string, into any, required bool) error {
		raw, ok := given[key]
		if delete(given, key); !ok && required {
			return fmt.Errorf("%w: the argument %q is missing", retrieve.ErrInvalid, key)
		}
		if ok && json.Unmarshal(raw, into) != nil {
			return fmt.Errorf("%w: the argument %q is not of the type that the schema gives", retrieve.ErrInvalid, key)
		}
		return nil
	}
	for _, p := range c.Params {
		var text string
		var line int
		var err error
		switch _, isList := p.Value.(*[]string); {
		case p.Key == "":
		case p.Role == Place:
			err = cmp.Or(take(p.Key, &text, true), take(lineKey, &line, true))
			p.Set(fmt.Sprintf("%s:%d", text, line))
		case isList:
			if err = take(p.Key, &text, p.required()); text != "" {
				p.Set(text)
			}
		default:
			err = take(p.Key, p.Value, p.required())
		}
		if err != nil {
			return err
		}
		if number, ok := p.Value.(*int); ok && *number == 0 {
			*number = p.ToolDefault
		}
	}
	if len(given) > 0 {
		return fmt.Errorf("%w: there is no argument %q; see the tool's schema", retrieve.ErrInvalid, slices.Sorted(maps.Keys(given)))
	}
	return nil
}
