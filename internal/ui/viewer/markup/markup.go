// Package markup sets a model's Markdown as HTML that can do nothing: it has no
// links, no images and no tags of the model's own, all of which stay text.
package markup

import (
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// MaxBytes is the longest text that is read as Markdown, which takes quadratic
// time on some input.
const MaxBytes = 32 << 10

// Markdown renders text, and marks the last place at which it gives the answer.
func Markdown(text, answer string) template.HTML {
	var b strings.Builder
	if len(text) > MaxBytes || markdown().Convert([]byte(text), &b) != nil {
		return Plain(text, answer)
	}
	return template.HTML(mark(b.String(), answer))
}

// Plain is [Markdown] for text that is to be shown exactly as it is.
func Plain(text, answer string) template.HTML {
	return template.HTML(mark(`<div class="plain">`+template.HTMLEscapeString(text)+"</div>", answer))
}

// markdown is CommonMark with tables, less the parsers of HTML and links.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(formulaParser{}, 200),
				util.Prioritized(productParser{}, 300),
				util.Prioritized(parser.NewEmphasisParser(), 500),
			),
		)),
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(html.WithHardWraps()),
	)
})
