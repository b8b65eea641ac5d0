package remedy

import "strings"

// An answer is what the rules know of one of the assistant's replies.
type answer struct {
	content  wordSet
	items    []string // of its lists, without their markers
	oneList  bool     // the items make one list, so "the second" can mean only one
	asks     bool     // it holds a question
	onlyAsks bool     // it is short and ends in one, so it is hardly a guess
	offers   bool     // it sets out things to choose from
}

var (
	listItem    = pattern(`^(?:([-*•])|(?:#+ |\*\*)?(?:option )?\(?(?:\d{1,2}|[a-h])[.):](?:\*\*)?)\s+(\S.*)`)
	offerWord   = pattern(`\b(options?|choices?|choose|pick|prefer|ideas|suggestions|alternatives|candidates)\b|\bwhich\b[^.?]*\?`)
	alternative = pattern(`\bor\b`)
)

// maxAnswer is how many bytes of a reply the rules read.
const maxAnswer = 16 << 10

func newAnswer(reply string) answer {
	reply = strings.TrimSpace(ends(reply, maxAnswer))
	a := answer{content: contentWords(reply), asks: strings.Contains(reply, "?")}
	prose := a.readLists(reply)
	short := len(words(reply)) <= 60
	a.onlyAsks = short && strings.HasSuffix(reply, "?")
	if len(a.items) > 1 {
		bare := short && a.oneList && !strings.Contains(reply, "=") // a list that is not a calculation
		a.offers = bare || offerWord().MatchString(ends(prose, maxGist))
	} else {
		a.offers = short && (a.asks && alternative().MatchString(reply) || strings.Contains(reply, ":") && offerWord().MatchString(reply))
	}
	return a
}

// readLists notes the list items in reply, and returns its other lines.
func (a *answer) readLists(reply string) string {
	var prose strings.Builder
	lists, inList, wasBullet := 0, false, false
	for line := range strings.Lines(reply) {
		item := listItem().FindStringSubmatch(strings.TrimRight(line, " \r\n"))
		if item == nil {
			prose.WriteString(line)
			inList = inList && (line[0] == ' ' || strings.TrimSpace(line) == "")
			continue
		}
		bullet := item[1] != ""
		if !inList || bullet != wasBullet {
			lists++
		}
		a.items, inList, wasBullet = append(a.items, item[2]), true, bullet
	}
	a.oneList = lists == 1
	return prose.String()
}

// ends returns text, less its middle if it is over limit bytes.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+" … "+text[len(text)-limit/2:], "")
}
