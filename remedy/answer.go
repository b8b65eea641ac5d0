package remedy

import "strings"

// An answer is what the rules know of one of the assistant's replies.
type answer struct {
	content  wordSet
	items    []string // of its lists, without their markers
	asks     bool     // it holds a question
	onlyAsks bool     // it is short and ends in one, so it is hardly a guess
	offers   bool     // it sets out things to choose from
}

var (
	listItem    = pattern(`^(?:[-*•]|(?:#+ |\*\*)?(?:option )?\(?(?:\d{1,2}|[a-h])[.):](?:\*\*)?)\s+(\S.*)`)
	offerWord   = pattern(`\b(options?|choices?|choose|pick|prefer|ideas|suggestions|alternatives|candidates|which)\b`)
	alternative = pattern(`\bor\b`)
)

// maxAnswer is how many bytes of a reply the rules read.
const maxAnswer = 16 << 10

func newAnswer(reply string) answer {
	reply = strings.TrimSpace(ends(reply, maxAnswer))
	a := answer{content: contentWords(reply), asks: strings.Contains(reply, "?")}
	var prose []string
	for line := range strings.Lines(reply) {
		if item := listItem().FindStringSubmatch(strings.TrimRight(line, " \r\n")); item != nil {
			a.items = append(a.items, item[1])
		} else {
			prose = append(prose, line)
		}
	}
	short := len(words(reply)) <= 60
	a.onlyAsks = short && strings.HasSuffix(reply, "?")
	if len(a.items) > 1 {
		a.offers = a.onlyAsks || offerWord().MatchString(ends(strings.Join(prose, ""), maxGist))
	} else {
		a.offers = short && (a.asks && alternative().MatchString(reply) || strings.Contains(reply, ":") && offerWord().MatchString(reply))
	}
	return a
}

// ends returns text, less its middle if it is over limit bytes.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+" … "+text[len(text)-limit/2:], "")
}
