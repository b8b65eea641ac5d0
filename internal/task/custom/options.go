package custom

import (
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/prose"
)

var (
	optionLetter = lazyre.New(`(?:^|[\s\p{Zs}:?,;：？])([(\[（]?)([A-Za-z])([)\]）.:、．])`)
	listItem     = lazyre.New(`^\s*(?:[-*•]|\d{1,2}[.)])[\s\p{Zs}]+(.+?)\s*$`)
	sentenceEnd  = lazyre.New(`[.?!][\s\p{Zs}]|。`)
	unquoted     = strings.NewReplacer(`"`, "", "“", "", "”", "", " '", " ", "' ", " ", "',", ",", "'.", ".")
)

// letteredOptions returns the texts of the options A, B, … in a prompt. Of
// several such lists it takes the longest, and then the last.
func letteredOptions(prompt string) []string {
	var best [][]int
	runs := map[string][][]int{} // by how their letters are written
	for _, m := range optionLetter().FindAllStringSubmatchIndex(prompt, -1) {
		letter := prompt[m[4]]
		style := prompt[m[2]:m[3]] + string(letter&0x20) + prompt[m[6]:m[7]]
		switch place := int(letter|0x20) - 'a'; place {
		case 0:
			runs[style] = [][]int{m}
		case len(runs[style]):
			if runs[style] = append(runs[style], m); len(runs[style]) >= len(best) {
				best = runs[style]
			}
		}
	}
	texts := make([]string, len(best))
	for i, m := range best {
		text := prompt[m[1]:]
		if i+1 < len(best) {
			text = prompt[m[1]:best[i+1][2]]
		}
		text, _, _ = strings.Cut(text, "\n")
		if end := sentenceEnd().FindStringIndex(text); end != nil && i+1 == len(best) {
			text = text[:end[0]]
		}
		texts[i] = strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(text), " or"), ",;?")
	}
	return texts
}

// listedOptions returns the items of the bullet or numbered list that has the value.
func listedOptions(prompt string, value []string) []string {
	var items []string
	found := false
	for line := range strings.Lines(prompt + "\n\n") {
		if m := listItem().FindStringSubmatch(line); m != nil {
			item, _, _ := strings.Cut(m[1], ": ") // a label, and what it means
			items, found = append(items, item), found || slices.Equal(spelling(item), value)
		} else if found && len(items) > 1 {
			return items
		} else {
			items, found = nil, false
		}
	}
	return nil
}

// inlineOptions returns the alternatives among which a sentence of the prompt
// names the value, as in "red, green or blue" and "spam/ham".
func inlineOptions(prompt string, value []string) []string {
	t := tokenize(unquoted.Replace(prompt))
	for i := 0; i < len(t.list); i++ {
		if !t.has(i, value) {
			continue
		}
		items, offered := []string{t.span(i, i+len(value))}, false
		var last int
		for _, step := range []int{-1, 1} {
			edge := i
			if step > 0 {
				edge += len(value) - 1
			}
			for len(items) < 100 {
				item, far, or := t.nextItem(edge, step, t.isCapital(i))
				if item == "" {
					break
				}
				items, edge, offered = append(items, item), far, offered || or
			}
			if last = edge; step < 0 {
				slices.Reverse(items)
			}
		}
		if offered || len(items) > 2 {
			return items
		}
		i = last
	}
	return nil
}

func (t tokens) has(i int, value []string) bool {
	return i+len(value) <= len(t.list) &&
		slices.EqualFunc(t.list[i:i+len(value)], value, func(w prose.Word, text string) bool { return w.Text == text })
}

// nextItem returns the alternative that lies beyond the token at edge, to its
// left if step is -1, and the place of its far end. It is "" if there is none.
func (t tokens) nextItem(edge, step int, capital bool) (item string, far int, or bool) {
	near := edge + step
	for ; t.at(near) == "," || t.sign(near)&alternative != 0; near += step {
		or = or || t.at(near) != ","
	}
	for step > 0 && t.is(near, "a", "an", "the") {
		near++
	}
	if near == edge+step || !t.isWord(near) {
		return "", 0, false
	}
	end := near // the last of up to three words that stand between two marks
	for (end-near)*step < 2 && t.isWord(end+step) && t.sign(end+step)&alternative == 0 {
		end += step
	}
	switch far = near; {
	case t.is(end+step, ":", "(", ")") || t.sign(end+step)&alternative != 0 || t.is(end+step, ",") && (step > 0 || or):
		far = end
	case !or && (t.isCapital(near) != capital || step < 0 && t.opensQuestion(near) || step > 0 && t.isWord(near+1)):
		return "", 0, false // "Which is heavier, iron or tin?"
	case t.isCapital(near):
		for t.isName(far+step) && !t.endsSentence(far+step-1) {
			far += step
		}
	case t.is(near+min(step, 0), "not", "non", "very") && t.isWord(near+step):
		far += step
	}
	if far == near && (prose.Stem(t.at(near)) == "" || t.sign(near)&negates != 0) {
		return "", 0, false // "spam or not"
	}
	return t.span(min(near, far), max(near, far)+1), far, or
}

// opensQuestion reports whether the token at i is in the first clause of a question.
func (t tokens) opensQuestion(i int) bool {
	for from := i; t.isWord(i-1) && from-i < maxClause; {
		i--
	}
	return t.is(i, "which", "what", "who", "where", "when", "how")
}

// A yes or no in the languages that models most often answer in.
const (
	yesWords = "yes yeah yep yup ja oui sí sì sim tak evet да はい 是 是的 对 네 예"
	noWords  = "no nope nein non não nee nej nie hayır нет いいえ 否 不 不是 아니요"
)

// polarOptions are the two sides of a question that is answered yes or no.
var polarOptions = [2][]string{append(strings.Fields(yesWords), "true"), append(strings.Fields(noWords), "false")}

// placeNames returns what else a reply may call the option at a place, from 0, among n.
func placeNames(place, n int) (names []string) {
	ordinals := []string{"first", "second", "third", "fourth", "fifth", "sixth"}
	var words []string
	if place < len(ordinals) {
		words = append(words, ordinals[place])
	}
	if place == n-1 {
		words = append(words, "last", "latter")
	} else if n == 2 {
		words = append(words, "former")
	}
	for _, w := range words {
		names = append(names, w+" one", w+" option", w+" choice", "the "+w)
	}
	return append(names, "option "+strconv.Itoa(place+1))
}
