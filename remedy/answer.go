package remedy

import (
	"slices"
	"strconv"
	"strings"
)

// An answer is what the rules know of one of the assistant's replies.
type answer struct {
	text       string // in lower case
	content    wordSet
	items      []string // of its lists, without their markers
	oneList    bool     // the items make one list, so "the second" can mean only one
	outOfOrder bool     // some item's number is not its place, as in a countdown
	asks       bool     // it holds a question
	onlyAsks   bool     // it is short and ends in one, so it is hardly a guess
	bare       bool     // it is short and holds nothing but questions
	offers     bool     // it sets out things to choose from
	calculates bool     // it holds sums or code, whose words a detail is apt to share
	acts       bool     // it reports a deed or sends the user to do one, so it cannot be taken back

	alternatives []string // the two of a bare "this or that?", where they are plain
}

var (
	listItem    = pattern(`^(?:([-*•])|(?:#+ |\*\*)?(?:option )?\(?(?:(\d{1,2})|[a-h])[.):](?:\*\*)?)\s+(\S.*)`)
	offerWord   = pattern(`\b(options?|choices?|choose|pick|prefer|ideas|suggestions|alternatives|candidates)\b|\bwhich\b[^.?]*\?`)
	alternative = pattern(`\bor\b`)
	deed        = pattern(`(^|\b(i('ve| have)|has been|have been|is|are)( now| successfully)? )(booked|reserved|sent|ordered|placed|cancell?ed|scheduled|refunded|submitted|confirmed)\b` +
		`|(^|[.:\n] +|\n)(try|run|restart|reboot|reinstall|click|tap|open|go to|press) `)
)

// maxAnswer is how many bytes of a reply the rules read.
const maxAnswer = 16 << 10

func newAnswer(reply string) answer {
	reply = strings.TrimSpace(ends(reply, maxAnswer))
	a := answer{text: strings.ToLower(reply), content: contentWords(reply), asks: strings.Contains(reply, "?")}
	a.calculates, a.acts = strings.ContainsAny(reply, "=`"), deed().MatchString(ends(reply, maxGist))
	prose := a.readLists(reply)
	short := len(words(reply)) <= 60
	a.onlyAsks = short && strings.HasSuffix(reply, "?")
	a.bare = a.onlyAsks && len(a.items) == 0 && !slices.ContainsFunc(sentences(reply), func(s string) bool { return !strings.HasSuffix(s, "?") })
	if a.bare {
		a.alternatives = alternativesOf(reply)
	}
	if len(a.items) > 1 {
		plain := short && a.oneList && !strings.Contains(reply, "=") // a list that is not a calculation
		a.offers = plain || offerWord().MatchString(ends(prose, maxGist))
	} else {
		a.offers = short && (a.asks && alternative().MatchString(reply) || strings.Contains(reply, ":") && offerWord().MatchString(reply))
	}
	return a
}

// alternativesOf returns the two sides of a question's "or", or nil unless it is
// plain where the first begins: both open alike, or each is one word.
func alternativesOf(question string) []string {
	question = strings.TrimSuffix(question, "?")
	sides := strings.Split(question, " or ")
	if len(sides) != 2 || strings.ContainsAny(question, "?,:;\n") {
		return nil
	}
	left, right := strings.Fields(sides[0]), strings.Fields(sides[1])
	if len(left) < 2 || len(right) == 0 {
		return nil
	}
	for i, word := range slices.Backward(left) {
		alike := len(right) > 1 && word == right[0]
		single := len(right) == 1 && i == len(left)-1 && isFunctionWord(left[i-1])
		if alike || single {
			return []string{strings.Join(left[i:], " "), strings.Join(right, " ")}
		}
	}
	return nil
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
		a.items, inList, wasBullet = append(a.items, item[3]), true, bullet
		if label := item[2]; label != "" && label != strconv.Itoa(len(a.items)) {
			a.outOfOrder = true
		}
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
