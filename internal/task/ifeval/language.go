package ifeval

import (
	"unicode"

	"github.com/abadojack/whatlanggo"
)

func (a *arguments) languageCode(name string) string { return a.text(name) }
func (a *arguments) languageName(name string) string {
	want := a.text(name)
	for l, n := range whatlanggo.Langs {
		if n == want {
			return l.Iso6391()
		}
	}
	return want
}

func scriptOf(text string) *unicode.RangeTable { return whatlanggo.DetectScript(text) }

func inLanguage(code string) test {
	return func(text string) Result {
		info := whatlanggo.Detect(text)
		return require(info.Script == nil || info.Lang.Iso6391() == code, "it is in "+info.Lang.String())
	}
}

func inEnglish(t test) test {
	return func(text string) Result {
		if r := t(text); !r.Passed {
			return r
		}
		return inLanguage("en")(text)
	}
}
