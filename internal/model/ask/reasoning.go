package ask

import (
	"regexp"
	"strings"
)

var thinkTag = regexp.MustCompile(`(?i)<(/?)think(?:ing)?>`)

// SplitReasoning parts a reply from the <think> blocks in it. Text before an
// unopened closing tag, or after an unclosed opening one, is reasoning too.
func SplitReasoning(reply string) (text, reasoning string) {
	tags := thinkTag.FindAllStringSubmatchIndex(reply, -1)
	if tags == nil {
		return reply, ""
	}
	var said, thought strings.Builder
	inside, from := false, 0
	for _, tag := range tags {
		closing := tag[3] > tag[2]
		if inside || closing {
			thought.WriteString(reply[from:tag[0]])
		} else {
			said.WriteString(reply[from:tag[0]])
		}
		inside, from = !closing, tag[1]
	}
	if inside {
		thought.WriteString(reply[from:])
	} else {
		said.WriteString(reply[from:])
	}
	return strings.TrimSpace(said.String()), strings.TrimSpace(thought.String())
}

// OrPlaceholder returns text, or a stand-in for an empty reply, which some
// providers refuse to find in a history.
func OrPlaceholder(text string) string {
	if strings.TrimSpace(text) == "" {
		return "(no reply)"
	}
	return text
}
