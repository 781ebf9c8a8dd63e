package chunker_test

import (
	"strings"
	"testing"
)

func TestTheValuesOfAnEnumAreSymbols(t *testing.T) {
	c := newChunker(t)
	for _, tc := range []struct{ language, src, want string }{
		{"c", "enum color {\n\tRED, /* warm */\n\tBLUE = MIX(RED, GREEN),\n#ifdef X\n\tLIST(A, B),\n#endif\n\tLAST\n};\n", "color.RED color.BLUE color.LAST"},
		{"c", "typedef enum { ON, OFF } state;\nenum { SIZE = 4 };\n", "state.ON state.OFF SIZE"},
		{"c", "enum color all[] = { RED, BLUE };\nenum color pick(void) { RED, BLUE; }\nstruct s { int a, b; };\n", ""},
		{"cpp", "class Pen {\n  enum class Color : int { Red, Blue = 2 };\n};\n", "Pen.Color.Red Pen.Color.Blue"},
		{"csharp", "enum Color { Red, Blue = 2 }\n", "Color.Red Color.Blue"},
		{"java", "enum Color { RED, BLUE }\n", "Color.RED Color.BLUE"},
		{"kotlin", "enum class Color(val n: Int) {\n  RED(1),\n  BLUE(2)\n}\n", "Color.RED Color.BLUE"},
		{"protobuf", "syntax = \"proto3\";\nenum Color {\n  RED = 0;\n  BLUE = 1;\n}\n", "Color.RED Color.BLUE"},
		{"rust", "enum Color { Red, Grey(u8), Mixed { red: u8 } }\n", "Color.Red Color.Grey Color.Mixed"},
		{"scala", "enum Color {\n  case Red, Blue\n  case Grey(n: Int)\n}\n", "Color.Red Color.Blue Color.Grey"},
		{"swift", "enum Color {\n  case red\n  case grey(Int)\n}\n", "Color.red Color.grey"},
		{"typescript", "enum Color { Red, Blue = palette.blue }\n", "Color.Red Color.Blue"},
	} {
		var got []string
		for _, s := range c.Chunk(tc.language, []byte(tc.src)).Symbols {
			if s.Kind == "constant" {
				got = append(got, strings.TrimPrefix(s.Parent+"."+s.Name, "."))
			}
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: %q has the constants %q, want %s", tc.language, tc.src, got, tc.want)
		}
	}
}
