package blockfile

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
)

// ErrDamaged matches every [Error] but one caused by [ErrNewer].
var ErrDamaged = errors.New("the index is damaged")

// The causes of an [Error].
var (
	ErrMagic     = errors.New("not a file of this kind")
	ErrTruncated = errors.New("wrong length")
	ErrChecksum  = errors.New("checksum mismatch")
	ErrMalformed = errors.New("malformed")
	ErrFault     = errors.New("cannot be read: it shrank, or the disk failed")
	ErrNewer     = errors.New("written by a newer release")
)

// Error says why a file cannot be used.
type Error struct {
	Path  string // empty after a fault, which names no file
	Cause error
}

func (e *Error) Error() string {
	if e.Path == "" {
		return fmt.Sprintf("a mapped index file %v", e.Cause)
	}
	return fmt.Sprintf("%s: %v", e.Path, e.Cause)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// Is matches [ErrDamaged].
func (e *Error) Is(target error) bool { return target == ErrDamaged && !errors.Is(e.Cause, ErrNewer) }

// Guard recovers from damage, and from faults in mapped memory, on this goroutine
// and stores the error in *err. Other panics pass through. Use it as
//
//	defer blockfile.Guard(&err)()
func Guard(err *error) func() {
	before := debug.SetPanicOnFault(true)
	return func() {
		debug.SetPanicOnFault(before)
		switch cause := recover().(type) {
		case nil:
		case *Error:
			*err = cause
		case interface{ Addr() uintptr }:
			*err = &Error{Cause: ErrFault}
		case runtime.Error: // such as an index out of range
			if *err = recheck(); *err == nil {
				panic(cause)
			}
		default:
			panic(cause)
		}
	}
}
