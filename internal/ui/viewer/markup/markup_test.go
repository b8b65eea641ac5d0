package markup

import (
	"regexp"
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

var harmless = regexp.MustCompile(`</?(p|br|hr|em|strong|code|pre|blockquote|ul|ol|li|h[1-6]|table|thead|tbody|tr|th|td|div|mark)( (class|align|start)="[^"<>]+")?>`)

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
