package pycall

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestValues(t *testing.T) {
	for _, c := range []struct {
		source string
		kind   Kind
		want   string
	}{
		{`1_000`, Int, `1000`},
		{`- 7`, Int, `-7`},
		{`010`, Int, `10`},
		{`0x1F`, Int, `31`},
		{`123456789012345678901234567890`, Int, `123456789012345678901234567890`},
		{`-1.5e-3`, Float, `-1.5e-3`},
		{`.5`, Float, `.5`},
		{`True`, Bool, `True`},
		{`None`, None, `None`},
		{`true`, Name, `true`},
		{`Zürich.Nord`, Name, `Zürich.Nord`},
		{`'it\'s' " a, b)"`, String, `"it's a, b)"`},
		{`"\u00e9\n\d"`, String, `"é\n\\d"`},
		{`r"\n"`, String, `"\\n"`},
		{"'''a\n'b'''", String, `"a\n'b"`},
		{`(1)`, Int, `1`},
		{`(1,)`, List, `[1]`},
		{"[1, # one\n (2, 3), [],]", List, `[1, [2, 3], []]`},
		{`{'a': {"b": [x]}, 2: None}`, Dict, `{"a": {"b": [x]}, 2: None}`},
		{`{1, 2}`, Other, `{1, 2}`},
		{`2 ** 99999999`, Other, `2 ** 99999999`},
		{`__import__("os").system("x, y)")`, Other, `__import__("os").system("x, y)")`},
		{`[1, 2][0]`, Other, `[1, 2][0]`},
		{`...`, Placeholder, `...`},
		{`<your city>`, Placeholder, `<your city>`},
	} {
		text := "a.f( x = " + c.source + " , y=1)"
		call, n, err := Parse(text + " and more")
		if err != nil || n != len(text) || call.Name != "a.f" || len(call.Args) != 2 {
			t.Errorf("%s: got %v, %d, %v", text, call, n, err)
			continue
		}
		if v := call.Args[0].Value; v.Kind != c.kind || v.String() != c.want {
			t.Errorf("%s: got %s of kind %d, want %s of kind %d", c.source, v, v.Kind, c.want, c.kind)
		}
	}
}

func TestUnclosed(t *testing.T) {
	for _, text := range []string{`f(`, `f(a=1`, `f(a="x)`, "f(a='x\n')", `f(a=[1)`, `f(a={1: 2)`, `f(a=1]`, `f(a="\`} {
		if call, _, err := Parse(text); !errors.Is(err, errUnclosed) {
			t.Errorf("%s: got %v, %v", text, call, err)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	for _, open := range []string{"[", "(", "{", "{1:", "g(", "-("} {
		if _, n, err := Parse("f(a=" + strings.Repeat(open, 100_000)); !errors.Is(err, errTooDeep) || n > 4*MaxDepth {
			t.Errorf("%s: got %v after %d bytes", open, err, n)
		}
	}
}

// literal reports whether v holds nothing that is kept as source text.
func literal(v Value) bool {
	for _, part := range append(v.Keys, v.Items...) {
		if !literal(part) {
			return false
		}
	}
	return v.Kind != Other && v.Kind != Placeholder && utf8.ValidString(v.Text)
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`f()`, `a.b(x=1, y=-2.5e3, z='s\'\u00e9')`, `f(d={"k": [1, (2,)], 3: None}, n=name)`, `f(1+2, ..., a=g(b=[`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		call, n, err := Parse(text)
		if n < 0 || n > len(text) {
			t.Fatalf("read %d of %d bytes", n, len(text))
		}
		if err != nil {
			return
		}
		for _, arg := range call.Args {
			if !literal(arg.Value) {
				return
			}
		}
		if again, _, err := Parse(call.String()); err != nil || again.String() != call.String() {
			t.Fatalf("%s reads back as %s, %v", call, again, err)
		}
	})
}
