// Package facts describes one source file in terms that all languages share: its
// scopes, its definitions, and its expressions, among which is every use of a name.
// Facts depend on the file's text alone, so they can be kept by its hash.
//
// A type is written as an expression whose value is an instance of that type. So
// one field serves for a declared type and for an initialiser.
package facts

import (
	"slices"
	"unsafe"
)

// File holds the facts of one file. It is immutable once it is sealed.
// Entry 0 of Defs, Exprs and Lists stands for none; scope 0 is the top level.
type File struct {
	Package Name    // the package or namespace that the file declares
	Exports ScopeID // holds what other files may import, if that is not the top level
	Names   []string
	Scopes  []Scope
	Defs    []Def
	Exprs   []Expr
	Lists   []ID // each list is its length, and then its items

	byName []DefID // ordered by name, then by number
	starts []int32 // of each name in byName
}

type (
	// Name numbers one of a file's Names. 0 is "".
	Name int32
	// ScopeID numbers one of its Scopes.
	ScopeID int32
	// DefID numbers one of its Defs.
	DefID int32
	// ID numbers one of its Exprs, which are in the order of evaluation.
	ID int32
	// List is where one starts in its Lists.
	List int32
)

// Scope is a region in which names are defined.
type Scope struct {
	Kind   ScopeKind
	Parent ScopeID
	Def    DefID // whose body it is
}

// ScopeKind says from where a scope's names can be seen without a qualifier.
type ScopeKind uint8

// The kinds of scope.
const (
	Block    ScopeKind = iota // from inside it
	Body                      // the same; it is a function's
	Members                   // from nowhere, as in a Go struct or a JavaScript class
	Suite                     // from the scope itself but not its functions, as in a Python class
	Implicit                  // from inside it, inherited members too, as in a Java class
)

// Def is a definition, or one of several assignments to a variable.
type Def struct {
	Name  Name // 0 for a function or type that has none, and [Star] to import every name of Value
	Kind  Kind
	Flags Flags
	Scope ScopeID // that holds it
	Block ScopeID // in which it is written, which for a variable of Python may be deeper
	Body  ScopeID // holds its members or its parameters
	After ID      // it is hidden from expressions up to this one

	Line, Column       int32 // of its name. Both count from 1, and columns are bytes
	StartLine, EndLine int32

	// Value is a variable's type or else its initialiser, a function's result, what
	// an alias stands for, or a type parameter's bound.
	Value ID
	// Owner is the type of a member that is written outside it, as a Go method is.
	Owner ID
	// Receiver is the type of a first parameter that may be written before the name, as with an extension method.
	Receiver ID

	Bases      List  // types whose members it has too
	TypeParams List  // each evaluates to a type parameter
	Params     List  // a function's, as their types, without the receiver
	Required   int32 // how many arguments a call must give
}

// The names of aliases that stand for many.
const (
	Star     = "*"        // an import of every name
	Using    = "#using"   // a namespace whose names may be used without it
	Included = "#include" // a file whose text is taken in
)

// Kind is what a definition defines.
type Kind uint8

// The kinds of definition.
const (
	Variable Kind = iota
	Parameter
	Field
	Function
	Method
	Class // also a struct, an enum, and any other type that can have members
	Interface
	Object // a literal, which is the only instance of its own type
	TypeAlias
	TypeParam
	Namespace
	Alias     // an import or an export: a use of it is a use of its Value
	Narrowing // a test has shown that the variable of this name has the type in Value
)

var kindNames = [...]string{
	"variable", "parameter", "field", "function", "method", "class", "interface", "object", "type", "type parameter", "namespace", "alias", "narrowing",
}

func (k Kind) String() string { return kindNames[k] }

// Flags qualify a definition.
type Flags uint16

// The flags.
const (
	Declared   Flags = 1 << iota // Value is a declared type, which outranks what is assigned elsewhere
	Rebinds                      // one of the assignments that make up a variable: the latest before a use counts
	Assigned                     // a field that is made by assigning to it, and may be an inherited one
	Static                       // a member of the type, not of its instances
	Getter                       // a method that is read like a field
	Variadic                     // the last parameter takes any number of arguments
	Structural                   // an interface that is met by having its methods
	Optional                     // a member that an implementation may lack
	Guessed                      // an import whose name is taken from its path, and may be another
	Prototype                    // only announces a definition elsewhere
	Macro
	Constructor // has the name of its type
	Partial     // one of the blocks that make up a type. With an Owner, it adds to that
)

// Expr is an expression. One that has a Line is a use of its Name.
type Expr struct {
	Op     Op
	Role   Role
	InType bool  // it names a type, and its value is an instance of that
	Shape  uint8 // how Name is written: its number of type arguments, or one of the constants
	Name   Name
	X      ID
	N      int32 // a number, a [DefID] or a [List], by Op. For a name that is called, the ID of the call
	Scope  ScopeID

	Line, Column int32
}

// The shapes of a name that limit what it can mean.
const (
	Tagged      = 255 - iota // after struct or the like
	Initialized              // a field or a base, in the head of a constructor
	Expanded                 // a macro, in a language that marks them
	Dotted                   // a field or a method after a dot, in a language that has another mark for paths
)

// Op is the operation of an expression.
type Op uint8

// The operations. Args is the list in N.
const (
	Unknown   Op = iota
	Ident        // Name, looked up from Scope
	Member       // X.Name
	Key          // Name as a key in a literal of X: a member, unless X is a map
	Unwrap       // X.Name if there is such a member, or else X: what an await yields
	Operator     // X.Name, called with Args if it is a method. On a generic type or function, X[Args]
	Call         // X(Args). To call a type is to make an instance
	New          // the same, but a function too makes an instance of itself
	Apply        // X with Args as its type arguments
	Module       // what the import path in Name leads to
	Defined      // the definition N
	Self         // the receiver, in a method of the type X
	Super        // the same, without the type's own members
	TypeOf       // the type of X, as a value
	TypeArg      // the Nth type parameter of the type X
	Param        // the Nth parameter of the function X, or of the one that the call X calls
	Nth          // part N of the tuple X, or of anything else the Operator in Name
	Tuple        // of Args. X, if set, is the list that has its methods
	Either       // any of Args
	Builtin      // a number, a string, or something else that has no members from the repository. Name may say which
	Construct    // the constructors of the type X, whose Name is written there
	Null
)

// Role is how a name is used.
type Role uint8

// The roles.
const (
	Read Role = iota
	Write
	Called
	AsType
	Imported
	Implemented // as a base type, or by a method that overrides it
)

var roleNames = [...]string{"read", "write", "call", "type", "import", "implementation"}

func (r Role) String() string { return roleNames[r] }

// List returns the items of a list.
func (f *File) List(list List) []ID { return f.Lists[list+1:][:f.Lists[list]] }

// Find returns the number of a name that the file has, and otherwise 0.
func (f *File) Find(name string) Name {
	if i, ok := slices.BinarySearch(f.Names, name); ok {
		return Name(i)
	}
	return 0
}

// Named returns the definitions of a name, in order.
func (f *File) Named(name Name) []DefID {
	if name == 0 {
		return nil
	}
	return f.byName[f.starts[name]:f.starts[name+1]]
}

// Encloses reports whether a scope is another, or lies around it.
func (f *File) Encloses(outer, inner ScopeID) bool {
	for inner > outer {
		inner = f.Scopes[inner].Parent
	}
	return inner == outer
}

// Size is about how many bytes of memory the facts take.
func (f *File) Size() int {
	const perName = 32
	return len(f.Exprs)*int(unsafe.Sizeof(Expr{})) + len(f.Defs)*int(unsafe.Sizeof(Def{})+4) +
		len(f.Scopes)*int(unsafe.Sizeof(Scope{})) + 4*len(f.Lists) + perName*len(f.Names) + int(unsafe.Sizeof(*f))
}

// Seal sorts the names and indexes the definitions. It ends the building of a file.
func (f *File) Seal() {
	unsorted := f.Names
	f.Names = slices.Sorted(slices.Values(unsorted))
	renamed := make([]Name, len(unsorted))
	for i, name := range unsorted {
		renamed[i] = f.Find(name)
	}
	f.Package = renamed[f.Package]
	f.Scopes, f.Defs, f.Exprs, f.Lists = slices.Clone(f.Scopes), slices.Clone(f.Defs), slices.Clone(f.Exprs), slices.Clone(f.Lists)
	for i := range f.Defs {
		f.Defs[i].Name = renamed[f.Defs[i].Name]
	}
	for i := range f.Exprs {
		f.Exprs[i].Name = renamed[f.Exprs[i].Name]
	}
	f.index()
}

func (f *File) index() {
	f.starts, f.byName = make([]int32, len(f.Names)+2), make([]DefID, len(f.Defs))
	for i := range f.Defs {
		f.starts[f.Defs[i].Name+2]++
	}
	for i := 1; i < len(f.starts); i++ {
		f.starts[i] += f.starts[i-1]
	}
	for i := range f.Defs {
		next := &f.starts[f.Defs[i].Name+1]
		f.byName[*next] = DefID(i)
		*next++
	}
}
