package layout

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func example() (p Page) {
	p.AddTable("Scores", Table{Keys: 1, Head: []string{"task", "unused", "score", "drop"}, Rows: [][]string{
		{"数学", "", "5.0 [1, 27]", "–"},
		{"code", "", "100.0 [83, 100]", "12.5"},
	}})
	p.Add(Warning, "one two three four five six")
	return p
}

func TestTextFitsItsScreen(t *testing.T) {
	for width, want := range map[int]string{
		40: `
Scores
task            score  drop
───────────────────────────
数学    5.0 [1, 27]       –
code  100.0 [83, 100]  12.5

Warning: one two three four five six
`,
		24: `
Scores
task            score
─────────────────────
数学    5.0 [1, 27]
code  100.0 [83, 100]

task  drop
──────────
数学     –
code  12.5

Warning: one two three
  four five six
`} {
		if diff := cmp.Diff(want[1:], example().Text(Screen{Width: width})); diff != "" {
			t.Errorf("%d columns: %s", width, diff)
		}
	}
}

func TestOnlyATerminalGetsColour(t *testing.T) {
	var piped strings.Builder
	if err := example().WriteText(&piped); err != nil || strings.Contains(piped.String(), "\x1b") {
		t.Errorf("got %q and %v", &piped, err)
	}
	if got := example().Text(Screen{Width: 80, Colour: true}); !strings.Contains(got, "\x1b[") {
		t.Errorf("no colour in %q", got)
	}
}

func TestMarkdownMarksNothingUp(t *testing.T) {
	for _, hostile := range []string{
		"*a* _b_ `c`", "![x](http://127.0.0.1/x.png)", "<script>x</script>", "a\n\n# b", "> a", "[a]: /b", `\[a](b)`, "- a", "1. a", "+ a", "---",
	} {
		var p Page
		var out strings.Builder
		p.Add(Paragraph, hostile)
		if err := p.WriteMarkdown(&out); err != nil {
			t.Fatal(err)
		}
		block := goldmark.DefaultParser().Parse(text.NewReader([]byte(out.String()))).FirstChild()
		if block == nil || block.Kind() != ast.KindParagraph || block.NextSibling() != nil {
			t.Errorf("%q is not one paragraph", &out)
			continue
		}
		for node := block.FirstChild(); node != nil; node = node.NextSibling() {
			if node.Kind() != ast.KindText {
				t.Errorf("%q holds %s", &out, node.Kind())
			}
		}
	}
}
