// Package ctxkey names what contextlib's packages pass to each other in a context, past the host's own providers and tools.
package ctxkey

// History holds the []chat.Message that precede the reply whose call is running.
type History struct{}

// Instructions holds a session's [InstructionFiles].
type Instructions struct{}

// InstructionFiles says which files a session takes rules and skills from.
type InstructionFiles struct {
	// Names holds the host's further names of rule files.
	Names []string
	// Paths holds the rule files and skill folders in use, which may be links.
	Paths []string
}

// Workspace holds a func(chat.Provider), with which a workspace tells the running chain
// that it is there, however the host has wrapped it.
type Workspace struct{}

// ReviseEntries holds a session's func([]chat.Contribution) entry.List. The builder
// calls it once the providers have run, and goes on with the entries that it returns.
type ReviseEntries struct{}
