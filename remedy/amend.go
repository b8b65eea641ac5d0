package remedy

import (
	"slices"
	"strings"
	"unicode"
)

// This file applies a correction that says an earlier fact again with another
// value. A model that sees both values often takes the old one.

var (
	// admission is an outright word that something was wrong. "Actually" or "wait" may only add to it.
	admission = pattern(`\b(wrong|mistaken?|meant|misspoke|mistyped|misread|typo|correction|instead|changed my mind|change of plans?|my bad)\b`)
	// leadIn is all that comes before the fact in a correction's last sentence.
	leadIn = pattern(`^(((actually|sorry|oops|whoops|wait|hold on|no|oh|ah|correction|my (mistake|bad)|i was wrong|change of plans?|on second thoughts?)[,:;!—-]|i meant( that)?:?|it should be:)\s+)+`)
	tagOn  = pattern(`,? (instead|after all|actually)([.!]*)$`)
	// numbered holds the words after which a number is a name.
	numbered = listOf(`day week month year round step stage phase level floor room table row column page chapter section item option player team group number no.`)
)

// amend puts the correction in step i in place of the one fact that it says
// again, if that is certain and the step says nothing else.
func (p *plan) amend(i int) {
	s := &p.steps[i]
	fact := s.newFact()
	if fact == "" {
		return
	}
	type place struct {
		step *step
		old  string
	}
	var places []place
	var all []string // the words of the request so far
	for j := i - 1; j >= p.topic && !p.steps[j].keepReply; j-- {
		earlier := &p.steps[j]
		if len(earlier.user.Parts) > 0 || len(earlier.text) > maxRewrite || earlier.corrects || earlier.quoteReply {
			return
		}
		all = append(all, strings.Fields(earlier.text)...)
		for _, old := range sentences(earlier.text) {
			if s.replaces(old, fact) {
				places = append(places, place{earlier, old})
			}
		}
	}
	if len(places) != 1 {
		return
	}
	at := places[0]
	fields, n := strings.Fields(at.old), differingWord(at.old, fact)
	stale := bare(fields[n])
	// Another use of the old value may need correcting too.
	if len(slices.DeleteFunc(all, func(w string) bool { return !strings.EqualFold(bare(w), stale) })) > 1 {
		return
	}
	fields[n] = strings.Replace(fields[n], stale, bare(strings.Fields(fact)[n]), 1)
	at.step.text = strings.Replace(at.step.text, at.old, strings.Join(fields, " "), 1)
	s.text, s.corrects, s.applied = "", false, true
}

// newFact returns what a correction states, or "" unless that is one sentence
// and all the rest is an apology.
func (s step) newFact() string {
	if len(s.user.Parts) > 0 || len(s.text) > maxGist || s.quoteReply {
		return ""
	}
	said := sentences(quotation().ReplaceAllString(s.text, "…"))
	last := len(said) - 1
	if last < 0 || slices.ContainsFunc(said[:last], saysMore) || strings.Contains(said[last], "…") {
		return ""
	}
	return tagOn().ReplaceAllString(leadIn().ReplaceAllString(said[last], ""), "$2")
}

// replaces reports whether the step's new fact stands for an old one. Whatever
// it quotes must be from that.
func (s step) replaces(old, fact string) bool {
	return differsInValue(old, fact, admission().MatchString(s.said.gist)) &&
		!slices.ContainsFunc(quotation().FindAllStringSubmatch(s.text, -1), func(m []string) bool { return !strings.Contains(old, m[1]+m[2]+m[3]) })
}

// saysMore reports whether a sentence is more than a short apology.
func saysMore(sentence string) bool {
	apologises := admission().MatchString(sentence) || correction().MatchString(sentence)
	return !apologises || len(words(sentence)) > 8 || len(numbers(sentence))+len(names(sentence)) > 0
}

// differsInValue reports whether two sentences are the same but for one word of
// a kind: a number, or after an admission a name or any word of content.
func differsInValue(old, fresh string, admitted bool) bool {
	i := differingWord(old, fresh)
	if i < 0 || strings.HasSuffix(old, "?") != strings.HasSuffix(fresh, "?") {
		return false
	}
	a, b := bare(strings.Fields(old)[i]), bare(strings.Fields(fresh)[i])
	isNumber := func(w string) bool { return len(numbers(w)) > 0 }
	isName := func(w string) bool { return i > 0 && strings.IndexFunc(w, unicode.IsUpper) == 0 }
	isContent := func(w string) bool { return len(contentWords(w)) > 0 }
	switch {
	case isNumber(a) || isNumber(b):
		return isNumber(a) && isNumber(b) && (admitted || !mayBeLabel(old, i))
	case isName(a) != isName(b):
		return false
	}
	return admitted && isContent(a) && isContent(b)
}

// mayBeLabel reports whether the number at word i could say which thing the
// sentence is about. "Wait, box 2 weighs 5 kg" then leaves box 1 as it was.
func mayBeLabel(sentence string, i int) bool {
	fields := strings.Fields(sentence)
	others := strings.Join(slices.Concat(fields[:i], fields[i+1:]), " ")
	return i == 1 || len(numbers(others)) > 0 || i > 0 && numbered()[strings.ToLower(fields[i-1])]
}

// differingWord returns the place of the one word in which two sentences of
// three or more differ, or -1.
func differingWord(a, b string) int {
	as, bs := strings.Fields(a), strings.Fields(b)
	if len(as) != len(bs) || len(as) < 3 {
		return -1
	}
	at := -1
	for i := range as {
		if strings.EqualFold(bare(as[i]), bare(bs[i])) {
			continue
		}
		if at >= 0 {
			return -1
		}
		at = i
	}
	return at
}

// bare returns a word less the punctuation after it.
func bare(word string) string { return strings.TrimRight(word, ".,;:!?") }
