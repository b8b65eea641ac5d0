package markup

import (
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	for _, test := range []struct{ text, answer, want string }{
		{"It is **42**.", "42", "<strong><mark>42</mark></strong>"},
		{"12, so 12 and not 112, 12.5 or 12,000", "12", "so <mark>12</mark> and"},
		{"That makes $3,360.", "3360", "$<mark>3,360</mark>."},
		{"no, I cannot", "no", "<mark>no</mark>,"},
		{"a < b & c", "lt", "a &lt; b &amp; c"},
		{"```sql\nSELECT a\nFROM t\n```", "SELECT a FROM t", "<mark>SELECT a\nFROM t</mark>"},
		{"```python\nx = '<b>' # 1\n```", "", "x = '&lt;b&gt;' # 1"},
		{"2*3*4 and 2**3**4", "", "2*3*4 and 2**3**4"},
		{"\\[\n\\frac{a_1 + 2}{3} \\times \\text{b_2} < \\boxed{7}\n\\]", "7", `\frac{a_1 + 2}{3} \times \text{b_2} &lt; \boxed{<mark>7</mark>}`},
		{`so \(\sqrt{x}\) holds`, "", `so \(\sqrt{x}\) holds`},
		{`\(28\frac{2}{3}\)`, "", `\(28\frac{2}{3}\)`},
		{"$$5 and more", "", "$$5 and more"},
		{"call __init__ on _a_ and *.go or *.py", "", "call __init__ on _a_ and *.go or *.py"},
		{`$a_1 + b_2$ is \$5 &amp; C:\_x\*`, "", `$a_1 + b_2$ is \$5 &amp;amp; C:\_x\*`},
		{"1. a\n1. b\n7. c", "", `<li value="1">b</li>` + "\n" + `<li value="7">c</li>`},
		{"12\n+ 5", "", "12<br>\n+ 5"},
		{"def f():\n    return 1", "", "<pre><code>def f():\n    return 1"},
		{"ls \\\n-l", "", "ls \\\n-l"},
		{"```sql SELECT 1\n```", "", "SELECT 1"},
		{"| a | b |\n|-|-|\n| `x | y` | 2 |", "", "| <code>x | y</code> | 2 |"},
		{"| a | b |\n|-|-|\nx | y | 2 | 3", "", "x | y | 2 | 3"},
		{"| a |\n|-|\n| x \\| y |", "", `<td>x \| y</td>`},
		{"### 1. **Go**\n\n- a\n  1. b\n\n> c\n\n---\n```c++\nd\n```", "", "<h3>1. <strong>Go</strong></h3>"},
		{"| a |\n|--:|\n| 1 |", "", `<td align="right">1</td>`},
		{"<script>alert(1)</script>", "", "&lt;script&gt;alert(1)&lt;/script&gt;"},
		{"![x](y.png) [a](javascript:b)\n\n[1]: z", "", "![x](y.png) [a](javascript:b)</p>\n<p>[1]: z"},
		{strings.Repeat("*a ", MaxBytes) + "<i> 7", "7", "&lt;i&gt; <mark>7</mark>"},
	} {
		if got := string(Markdown(test.text, test.answer)); !strings.Contains(got, test.want) {
			t.Errorf("Markdown(%.80q, %q) = %.300q, want %q in it", test.text, test.answer, got, test.want)
		}
	}
}

func TestMemoryGrowsWithTheText(t *testing.T) {
	for name, text := range map[string]string{
		"a wide table with short rows": strings.Repeat("|a", 1000) + "|\n" + strings.Repeat("|-", 1000) + "|\n" +
			strings.Repeat("a\n", 8000),
		"rows with one bar": "a|b\n" + strings.Repeat("-|", 1000) + "\n" + strings.Repeat("a|\n", 8000),
		"open formulas":     strings.Repeat(`\(`, 10000),
		"nested quotes":     strings.Repeat(">", 10000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		page := Markdown(text, "a")
		runtime.ReadMemStats(&after)
		if used := int(after.TotalAlloc - before.TotalAlloc); used > 2000*len(text) || len(page) > 40*len(text) {
			t.Errorf("%s: %d bytes took %d, and became %d", name, len(text), used, len(page))
		}
	}
}

var harmless = regexp.MustCompile(`</?(p|br|hr|strong|code|pre|blockquote|ul|ol|li|h[1-6]|table|thead|tbody|tr|th|td|div|mark)( (class|align|start|value)="[^"<>]+")?>`)

func FuzzOnlyHarmlessTags(f *testing.F) {
	f.Add("<img src=x onerror=y> &lt;b&gt; <http://a.test>", "<b>")
	f.Add("```\"><script>\n</code><script>\n```\n\\(<i>\\) $$<u>$$", "</code>")
	f.Add("3. a\n\n> | a |\n> |:-:|\n> | <b> |", "a")
	f.Fuzz(func(t *testing.T, text, answer string) {
		for _, page := range []string{string(Markdown(text, answer)), string(Plain(text, answer))} {
			if strings.ContainsAny(harmless.ReplaceAllString(page, ""), "<>") {
				t.Errorf("%q became %q", text, page)
			}
		}
	})
}
