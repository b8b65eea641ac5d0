// Package markup sets a model's Markdown as HTML that can do nothing: it has no
// links, no images and no tags of the model's own, all of which stay text.
//
// It never changes what the model wrote. Signs that may be code or TeX, such as
// underscores, single stars, backslashes and entities, are not read as Markdown.
package markup

import (
	stdhtml "html"
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// MaxBytes is the longest text that is read as Markdown, which takes quadratic
// time on some input.
const MaxBytes = 32 << 10

// Markdown renders text, and marks the last place at which it gives the answer.
// If Markdown would lose any of the text, it is [Plain].
func Markdown(text, answer string) template.HTML {
	var b strings.Builder
	if len(text) > MaxBytes || markdown().Convert([]byte(text), &b) != nil || !keepsAll(b.String(), text) {
		return Plain(text, answer)
	}
	return template.HTML(mark(b.String(), answer))
}

// Plain is [Markdown] for text that is to be shown exactly as it is.
func Plain(text, answer string) template.HTML {
	return template.HTML(mark(`<div class="plain">`+template.HTMLEscapeString(text)+"</div>", answer))
}

// What Markdown turns into layout: these signs, and at the start of a line, a list's
// number or a fence with its language.
const layoutSigns = " \t\r\n*#`|:>-"

var lineOpening = lazyre.New("(?m)^[ \t>*-]*(\\d+[.)]([ \t\r]+|$))?((```+|~~~+) *[\\w+#-]*)?")

// keepsAll reports whether the page has all of text that is not layout, in order.
func keepsAll(page, text string) bool {
	var shown strings.Builder
	for i, piece := range split(page) {
		if i%2 == 0 {
			shown.WriteString(stdhtml.UnescapeString(piece))
		}
	}
	rest, found := shown.String(), true
	for _, r := range lineOpening().ReplaceAllString(text, "") {
		if found && !strings.ContainsRune(layoutSigns, r) {
			_, rest, found = strings.Cut(rest, string(r))
		}
	}
	return found
}

// markdown is CommonMark with tables, less the parsers of HTML and links.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(listParser{parser.NewListParser()}, 300),
				util.Prioritized(itemParser{parser.NewListItemParser()}, 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(boldParser{parser.NewEmphasisParser()}, 500),
			),
			parser.WithParagraphTransformers(util.Prioritized(paragraphTransformer{}, 200)),
		)),
		goldmark.WithRendererOptions(
			html.WithHardWraps(),
			html.WithWriter(literalWriter{html.DefaultWriter}),
			renderer.WithNodeRenderers(util.Prioritized(
				extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 500)),
		),
	)
})
