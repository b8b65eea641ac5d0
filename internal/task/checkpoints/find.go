package checkpoints

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// found is what a reply says to one question.
type found struct {
	answers []string // the text after each label "Answer:", in order
	prose   string   // all that it says to the question
}

var (
	// label matches "Answer:", "**Answer 3**:", "Answer to Q3 -" and the like, with the number if there is one.
	label = lazyre.New(`(?i)\banswer(?: +(?:to|for))? *(?:question|q)? *#?(\d+)[*_ ]*(?:[:：=)|]|[.–—-] |is\b:?)|` +
		`\banswer[*_ ]*(?:[:：=]|is *:)`)
	// heading matches the start of a line that turns to a question by name, and item one that has only its number.
	heading = lazyre.New(`(?im)^[-*#>|_ \t]*(?:question|answer|q|a) *#?(\d+)\b[*_ ]*[:：.)|–—-]?`)
	item    = lazyre.New(`(?m)^[*#>|_(]* ?[*_]*(\d+)[*_ ]*(?:[:)|]|\.[\s*])`)
	bullet  = lazyre.New(`^\s*(?:[-*•]|\d+[.)])\s+`)
)

// findOne reads a reply to one question.
func findOne(reply string) found {
	f := found{prose: reply}
	for _, l := range labelled(reply) {
		f.answers = append(f.answers, l.text)
	}
	return f
}

// findEach reads a reply to count questions, whose numbers start at first. The answer
// to one is, in order of preference, under a label with its number, under a plain label
// at its place among as many as there are questions, or in the part under its number.
func findEach(reply string, first, count int) []found {
	all, parts := make([]found, count), partsUnder(heading().FindAllStringSubmatchIndex(reply, -1), reply)
	items := partsUnder(item().FindAllStringSubmatchIndex(reply, -1), reply)
	var plain []string
	for _, l := range labelled(reply) {
		if i := l.number - first; l.number == 0 {
			plain = append(plain, l.text)
		} else if 0 <= i && i < count {
			all[i].answers = append(all[i].answers, l.text)
		}
	}
	inOrder := len(plain) == count && (len(parts) == 0 || len(findOne(parts[first+count-1]).answers) == count)
	for i := range all {
		switch part := cmp.Or(parts[first+i], items[first+i]); {
		case all[i].answers != nil:
		case count == 1:
			all[i] = found{plain, cmp.Or(part, reply)}
		case inOrder:
			all[i].answers = plain[i : i+1]
		case items[first+i] != "" && findOne(part).answers == nil && len(items) == count:
			all[i].prose = items[first+i] // a closing list, after working under headings
		default:
			all[i] = findOne(part)
		}
	}
	return all
}

// partsUnder returns, by number, the text from the last match with that number to the next match.
func partsUnder(matches [][]int, reply string) map[int]string {
	parts := map[int]string{}
	for i, m := range matches {
		parts[numberOf(m, reply)] = textAfter(matches, i, reply)
	}
	return parts
}

type labelledText struct {
	number int // 0 if the label has none
	text   string
}

// labelled returns each label that is followed by something.
func labelled(reply string) (all []labelledText) {
	matches := label().FindAllStringSubmatchIndex(reply, -1)
	for i, m := range matches {
		if text := answerIn(textAfter(matches, i, reply)); text != "" {
			all = append(all, labelledText{numberOf(m, reply), text})
		}
	}
	return all
}

func numberOf(match []int, reply string) int {
	if match[2] < 0 {
		return 0
	}
	n, _ := strconv.Atoi(reply[match[2]:match[3]]) // one that is too large is no question's
	return n
}

func textAfter(matches [][]int, i int, reply string) string {
	if i+1 < len(matches) {
		return reply[matches[i][1]:matches[i+1][0]]
	}
	return reply[matches[i][1]:]
}

// answerIn returns the rest of a label's line or, if that is empty, the paragraph below it.
func answerIn(text string) string {
	const markup = " \t\r\n*_`|"
	first, rest, _ := strings.Cut(text, "\n")
	if strings.Trim(first, markup) != "" {
		return strings.TrimSpace(strings.TrimLeft(first, "*_")) // which close a label in bold
	}
	var lines []string
	for line := range strings.Lines(rest) {
		if strings.Trim(line, markup) != "" && !strings.HasPrefix(line, "```") {
			lines = append(lines, bullet().ReplaceAllString(strings.TrimSpace(line), ""))
		} else if lines != nil {
			break
		}
	}
	return strings.Join(lines, "\n")
}
