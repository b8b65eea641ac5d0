package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// otherModel warns if the server named more than one model in its replies, or
// another than the one asked for. It returns "" otherwise.
func otherModel(m *Model) string {
	conversations := make(map[string]int)
	for _, c := range m.Cells {
		for name, n := range c.AnsweredBy {
			conversations[name] += n
		}
	}
	names := slices.Sorted(maps.Keys(conversations))
	if len(names) == 0 || len(names) == 1 && isVersionOf(names[0], m.Cells[0].Model) {
		return ""
	}
	var list []string
	for _, name := range names[:min(len(names), maxListed)] {
		list = append(list, fmt.Sprintf("%s in %s", safetext.Line(name, 80), number.Plural(conversations[name], "conversation")))
	}
	if len(names) > maxListed {
		list = append(list, fmt.Sprintf("%d more", len(names)-maxListed))
	}
	if len(names) == 1 {
		return "The server says that it answered with " + list[0] + ". The figures are that model's."
	}
	return "The model that answered changed within the run: " + strings.Join(list, ", ") + ". The figures mix them."
}

// versionSuffix matches what servers add to a name that stands for the latest version.
var versionSuffix = lazyre.New(`[-@:](latest|\d{4}-\d\d-\d\d|\d{8}|\d{3,4})$`)

// isVersionOf reports whether a server's name for a model is that in a spec, as
// gpt-5-2025-08-07 is for openai/gpt-5@https://example.com/v1.
func isVersionOf(name, spec string) bool {
	last := func(s string) string { return strings.ToLower(s[strings.LastIndexByte(s, '/')+1:]) }
	name, spec = last(name), strings.TrimSuffix(last(WithoutAddress(spec)), "-latest")
	return name == spec || versionSuffix().ReplaceAllString(name, "") == spec
}
