package chunker_test

import (
	"bytes"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

func FuzzFacts(f *testing.F) {
	languages := []string{"c", "cpp", "rust", "java", "csharp", "go", "python", "typescript", "ruby"}
	for i, src := range []string{
		"#include <a.h>\n#define M(x) x##y\n#if 0\nenum e {A, B};\n#else\ntypedef struct s { int (*f)(void); } t;\n#endif\nstatic t v = { .f = g };\n",
		"namespace n { template <class T> struct A : B<T> { T* operator->(); A(int i) : b_(i) {} }; }\nvoid n::f() { for (auto& [a, b] : m) a->g([&] { new C{1}; }); }\n",
		"use a::{b, c::*};\nimpl<T: X> Y for Z<T> { fn f(&self) { m!(self.g(|x| x.h()), \"{a}\"); let S { a, .. } = b?; } }\ncfg! { pub fn g() {} }\n",
		"import static a.B.*;\nrecord R(int a) { <T> void f(T... t) { new A() { void g() { switch (e) { case X -> h(B::i); } } }; } }\n",
		"using A = B.C;\npartial class D<T> : E { int P => f(async x => await x.G<T>(a: 1)); void H(this I i) { var (a, b) = c; } }\n",
		"package p\nfunc (s *S[T]) f() { for k, v := range s.m { v.g(k) } }\n",
		"from . import a\nclass B(a.C):\n    def f(self, d: 'E'):\n        with d as e: return [x.y for x in e]\n",
		"import a, { b as c } from 'd';\nexport class E<T> extends a { f = ({ g }: H) => c(g?.i) }\n",
		"class A < B\n  def f(x) = x.g { |y| h(y) }\nend\n",
	} {
		f.Add(uint8(i), []byte(src))
	}
	c := newChunker(f)
	f.Fuzz(func(t *testing.T, language uint8, src []byte) {
		file, err := c.Facts(languages[int(language)%len(languages)], src)
		if err != nil {
			return
		}
		lines := int32(bytes.Count(src, []byte("\n")) + 1)
		for _, x := range file.Exprs {
			if x.Line > lines || int(x.X) >= len(file.Exprs) || int(x.Scope) >= len(file.Scopes) || x.Op == facts.Defined && int(x.N) >= len(file.Defs) {
				t.Fatalf("%+v leads outside the file", x)
			}
		}
	})
}
