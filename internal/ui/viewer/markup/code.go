package markup

import (
	"html/template"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// A codeRenderer colours fenced code. Chroma would know more languages, but
// importing its lexers slows the start of every command.
type codeRenderer struct{}

func (codeRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindFencedCodeBlock, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
		if entering {
			language := strings.ToLower(string(node.(*ast.FencedCodeBlock).Language(source)))
			_, err = w.WriteString("<pre><code>" + colour(string(node.Lines().Value(source)), language) + "</code></pre>\n")
		}
		return ast.WalkContinue, err
	})
}

// tokenClasses names the groups of a lexer, in order.
var tokenClasses = []string{"comment", "string", "number", "keyword"}

const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`

func lexer(comment, str, keywords string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(` + comment + `)|(` + str + `)|\b(\d+(?:\.\d+)?)\b|\b(` + strings.Join(strings.Fields(keywords), "|") + `)\b`)
	})
}

var (
	python = lexer(`#.*`, `(?s:""".*?"""|'''.*?''')|`+quoted, `False None True and as assert async await break class continue
		def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
	sql = lexer(`--.*|(?s:/\*.*?\*/)`, `"[^"]*"|'[^']*'`, `(?i:all and as asc avg between by case cast count create delete desc distinct else end
		except exists from group having in inner insert intersect into is join left like limit max min not null on or order outer
		over select set sum table then union update values when where with)`)
	shell  = lexer(`(?m:^|\s)#.*`, quoted, `case do done elif else esac export fi for function if in then while`)
	braces = lexer(`//.*|(?s:/\*.*?\*/)`, "`[^`]*`|"+quoted, `async await break case catch class const continue default else enum export
		false fn for func function if impl import interface let new nil null package private public return static struct switch
		this throw true try type var void while`)

	lexers = map[string]func() *regexp.Regexp{
		"python": python, "py": python, "python3": python, "sql": sql, "sqlite": sql, "bash": shell, "sh": shell, "shell": shell,
		"json": braces, "javascript": braces, "js": braces, "typescript": braces, "ts": braces, "go": braces,
		"java": braces, "c": braces, "cpp": braces, "c++": braces, "csharp": braces, "rust": braces,
	}
)

// colour escapes code, and wraps its tokens if the language is known.
func colour(code, language string) string {
	var b strings.Builder
	var done int
	if lexer := lexers[language]; lexer != nil {
		for _, match := range lexer().FindAllStringSubmatchIndex(code, -1) {
			b.WriteString(template.HTMLEscapeString(code[done:match[0]]))
			for i, class := range tokenClasses {
				if match[2*i+2] >= 0 {
					b.WriteString(`<span class="` + class + `">` + template.HTMLEscapeString(code[match[0]:match[1]]) + "</span>")
				}
			}
			done = match[1]
		}
	}
	return b.String() + template.HTMLEscapeString(code[done:])
}
