package suite

import (
	"strings"
	"testing"
)

func TestOtherRightSpellingsPass(t *testing.T) {
	respell := map[string]*strings.Replacer{
		"guest-list":  strings.NewReplacer(", ", ","),
		"meeting-end": strings.NewReplacer(" pm", "p.m"),
	}
	eachTemplate(t, 2, func(t *testing.T, s sample) {
		if r := respell[s.template.name]; r != nil {
			if reply := r.Replace(s.perfect(t)); s.grade(t, reply).Score < fullMarks {
				t.Errorf("%v\n%q fails", s, reply)
			}
		}
	}, "custom")
}
