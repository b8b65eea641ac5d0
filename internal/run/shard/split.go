package shard

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/facts"
	"github.com/astray-eval/astray/internal/text/prose"
)

// split drafts shards by rule: the prompt's sentences and list items, with the
// one that asks for something first.
func split(prompt string) []string {
	pieces := joinFragments(prompt, sentences(prompt))
	if len(pieces) == 0 {
		return nil
	}
	var shards []string
	goal := findGoal(prompt, pieces)
	for i, p := range pieces {
		text := strings.TrimSpace(p.in(prompt))
		if i != goal {
			shards = append(shards, text)
			continue
		}
		question, condition := cutCondition(text)
		if shards = slices.Insert(shards, 0, question); condition != "" {
			shards = append(shards, condition)
		}
	}
	return shards
}

// A piece is a stretch of a prompt.
type piece struct {
	start, end int
	item       bool // of a list
}

func (p piece) in(prompt string) string { return prompt[p.start:p.end] }

// block finds what is laid out in lines: a table, or indented code.
var block = regexp.MustCompile(`(?m)(?:^[ \t]*\|.*\n?){2,}|(?:^.*[:{]\n)?(?:^(?: {4}|\t)[ \t]*[^-*•\s\d].*\n?)+(?:^[})].*)?`)

// sentences cuts the prompt wherever a sentence or line ends, but never inside
// a quotation or a block.
func sentences(prompt string) []piece {
	var all []piece
	// Two spaces take as many bytes as one that does not break.
	for _, s := range prose.Split(strings.ReplaceAll(prompt, "\u00a0", "  ")) {
		for _, part := range strings.SplitAfter(prompt[s.Start:s.End], "。") {
			all = append(all, piece{s.Start, s.Start + len(part), s.Item})
			s.Start += len(part)
		}
	}
	for _, span := range slices.Concat(quotation.FindAllStringIndex(prompt, -1), block.FindAllStringIndex(prompt, -1)) {
		all = append(all, piece{start: span[0], end: span[1]})
	}
	slices.SortStableFunc(all, func(a, b piece) int { return a.start - b.start })
	var apart []piece
	for _, p := range all {
		switch last := len(apart) - 1; {
		case last >= 0 && (p.start < apart[last].end || continues(prompt, apart[last], p)):
			apart[last].end = max(apart[last].end, p.end)
		case p.start < p.end:
			apart = append(apart, p)
		}
	}
	return apart
}

// continues reports whether b is the rest of a's sentence, after an
// abbreviation or a wrapped line.
func continues(prompt string, a, b piece) bool {
	gap := prompt[a.end:b.start]
	if strings.TrimSpace(gap) != "" || strings.Count(gap, "\n") > 1 {
		return false
	}
	opening, _ := utf8.DecodeRuneInString(a.in(prompt))
	last, _ := utf8.DecodeLastRuneInString(a.in(prompt))
	next, _ := utf8.DecodeRuneInString(b.in(prompt))
	const wrapped = 60 // a shorter line was ended on purpose
	switch {
	case strings.ContainsRune(`."”'’)`, last):
		return unicode.IsLower(next) && !unicode.IsLower(opening) && !strings.Contains(gap, "\n")
	case last == ',':
		return true
	}
	return (unicode.IsLetter(last) || unicode.IsDigit(last)) && a.end-a.start >= wrapped && unicode.IsLower(next)
}

// joinFragments joins to a neighbour what states no fact by itself: a
// greeting, a heading or a lead-in.
func joinFragments(prompt string, pieces []piece) []piece {
	var joined []piece
	pending := false // the last of them waits for more
	for i, p := range pieces {
		text, last := p.in(prompt), len(joined)-1
		slight := !p.item && len(words(text)) <= 2 && !strings.ContainsAny(text, "0123456789?？") &&
			(!strings.Contains(text, ": ") || strings.HasSuffix(text, ":"))
		if pending || slight && i == len(pieces)-1 && last >= 0 {
			joined[last].end, joined[last].item = p.end, joined[last].item || p.item
		} else {
			joined = append(joined, p)
		}
		pending = slight || strings.HasSuffix(text, ":") && !command.MatchString(text)
	}
	return joined
}

const requestVerbs = `calculate|classify|compare|compose|compute|convert|create|debug|describe|design|determine|draft|estimate|explain|extract|find|fix|` +
	`generate|give|help|implement|invite|list|make|plan|prepare|recommend|refactor|reply|rewrite|show|solve|suggest|summari[sz]e|tell|translate|work out|write`

var (
	command = regexp.MustCompile(`(?i)(?:^|[,.!] )(?:please |now |then )?(?:` + requestVerbs + `)\b`)
	wish    = regexp.MustCompile(`(?i)\b(?:please|how (?:many|much)|(?:I|we)(?: need| want| would like|['’]d like))\b`)
)

// findGoal returns the index of the piece that says what is wanted: an opening
// command, else the last question, else the first command or wish.
func findGoal(prompt string, pieces []piece) int {
	unquoted := make([]string, len(pieces))
	question := -1
	for i, p := range pieces {
		if !p.item {
			unquoted[i] = quotation.ReplaceAllString(p.in(prompt), "")
		}
		if strings.ContainsAny(unquoted[i], "?？") {
			question = i
		}
	}
	first := slices.IndexFunc(unquoted, command.MatchString)
	switch {
	case question >= 0 && first != 0:
		return question
	case first >= 0:
		return first
	}
	return max(slices.IndexFunc(unquoted, wish.MatchString), 0)
}

var (
	conditionFirst = regexp.MustCompile(`(?is)^(?:if|given that|knowing that|assuming(?: that)?) (.+), (?:then )?((?:how|what|which|who|when|` + requestVerbs + `)\b.+)$`)
	conditionLast  = regexp.MustCompile(`(?is)^((?:how (?:many|much|long|old|far)|calculate|what (?:is|was|will)) .+?),? (?:if|given that|assuming(?: that)?) (.+)\?$`)
)

// cutCondition parts a question from a number that it supposes, as in "If a pen
// costs $2, what do five cost?". With no such clause, the condition is empty.
func cutCondition(sentence string) (question, condition string) {
	if m := conditionFirst.FindStringSubmatch(sentence); m != nil {
		question, condition = m[2], m[1]
	} else if m := conditionLast.FindStringSubmatch(sentence); m != nil {
		question, condition = m[1]+"?", m[2]
	}
	if len(facts.Numbers(condition)) == 0 || quotation.MatchString(sentence) {
		return sentence, ""
	}
	return capitalize(question), capitalize(condition) + "."
}

// capitalize leaves alone a word such as iPhone or max_size.
func capitalize(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '\'' }) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
