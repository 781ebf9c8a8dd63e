// Package ctxkey names what contextlib's packages hand to tools through a context.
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
