package remedy

import (
	"regexp"
	"strings"
)

// This file tells a reaction to a reply from a detail of the request, where the
// turn does not name the reply outright.

var (
	// opinion is what the user makes of something.
	opinion = pattern(`\b(i|we)('m|'re| am| are)? (just |really |still |totally )?(confused|lost|not (sure|convinced|following)|disagree|agree|doubt|thought|expected` +
		`|(don't|do not|didn't|can't|cannot) (really |quite )?(understand|follow|get|like|see|agree|think|believe|find))\b` +
		`|\b(love[ds]?|like[ds]?|hate[ds]?) (it|that|this|them|these|those)\b|\b(pretty|quite) sure\b|\bdisagree` +
		`|\b(not what (i|we)|makes? (no )?sense|(good|nice|great) (start|try|job|work|idea|point)|way (too|over|off)|too (\w+) *($|[.,!;]|for (me|us|my)\b))` +
		`|` + sentenceStart + `(that|these|those)('s|'re| (is|are|was|were|won't|wouldn't|doesn't|don't|isn't|can't|sounds?|seems?|looks?|went|helped|helps))\b` +
		`|^(ugh|meh|wow|huh|lol|ha(ha)+|yikes|nope|better|closer|almost|boring|interesting|cool|awesome)\b`)
	// outcome is what came of following a reply.
	outcome = pattern(`\b(i|we)('ve| have)? (already |just )?(tried|did|done|ran|checked|followed|seen|read|watched)\b|^(tried|did|done|ran|checked|seen)\b` +
		`|\b(i|we)('ve| have)? already\b|\balready *($|[.,!])` +
		`|` + clauseStart + `still\b|\bstill (not|no|the same|broken|fail\w*|\w+n't|get\w*)\b|\b(no (luck|change|difference)|nothing (changed|happen\w*|work\w*)|same (error|problem|issue|result|thing))\b` +
		`|\b(doesn't|didn't|does not|did not|isn't|not) (work|help|compil|runn?)\w*|\bnow,? but\b`)
	// programOutput is a complaint of a compiler, shell or interpreter.
	programOutput = pattern(`(?m)^\W*(\w+ )?([\w.]*(error|exception)|fatal|panic|warning|err!?|e)(\[\w+\])?: |\btraceback\b|\.\w+:\d+:|\bline \d+[:,]` +
		`|\b(command not found|permission denied|no such file|segmentation fault|is not defined)\b`)
	// moreOfIt asks for something by comparison with what was given.
	moreOfIt = pattern(`\b(something|anything|someone|somewhere) (else|different|similar|more|less|\w+er)\b|` +
		sentenceStart + `((here('s| is) )?(another( \D|:)|the next one)|(a few|some|one|two|three|four|five|ten|\d+) (more|others)( please)?` + clauseEnd + `)` +
		`|` + clauseStart + politely + `((use|try|pick|choose) (a different|another)|start (over|again))\b` +
		`|\b(\d+|some|few|two|three|five) similar\b|\b(keep|leave) (everything|the rest)\b|\b(go|dig) deeper\b|\bflesh out\b|\b(walk|take) me through\b`)
	// operation is an order whose object is left out.
	operation = pattern(`^(plus|minus|times|divided|multiplied|squared)\b|^` + politely + `(convert|translate|divide|multiply|round|format|express|change|switch) (to|into|by|in|as)\b`)
	// onPronoun is an order whose object is a pronoun, if its first word is a verb.
	onPronoun = pattern(sentenceStart + politely + `([a-z]+) (it|this|these|those|them)\b`)
	// moveOn opens an objection to a reply, or the step after it.
	moveOn = pattern(`^(ok(ay)?\W+)?(but|(and )?now)\b`)
)

// reacts reports whether the turn makes sense only as a response to a reply.
func (u utterance) reacts() bool {
	for _, sign := range []*regexp.Regexp{opinion(), outcome(), programOutput(), moreOfIt(), operation()} {
		if sign.MatchString(u.gist) {
			return true
		}
	}
	if strings.ContainsAny(u.gist, "0123456789") { // a value is the mark of a detail
		return u.length == 1
	}
	return u.length <= 2 || moveOn().MatchString(u.text) || u.ordersOnPronoun()
}

// ordersOnPronoun reports whether the turn says what to do with "this", or in
// few words with "it". A longer "it" is mostly the thing that was asked for.
func (u utterance) ordersOnPronoun() bool {
	m := onPronoun().FindStringSubmatch(u.gist)
	if m == nil {
		return false
	}
	verb, object := m[len(m)-2], m[len(m)-1]
	return !isFunctionWord(verb) && !conjunctions()[verb] && (u.length <= 6 && len(names(u.text)) == 0 || object != "it" && object != "them")
}

// requirement is the wording of a wish or a plain fact.
var requirement = pattern(`\b(should|must|needs?|needed|wants?|also|only|at (most|least)|has to|have to)\b` +
	`|^` + politely + `(mention|include|make|use|say|add|keep|avoid|don't|do not|end|start|begin|sign|ask|thank|tell|call|name|put|give|show|list|return|sort|order|ignore|assume|leave)\b` +
	`|^\w+( \w+){0,3}('s|'re| is| are| has| have| will) `)

// informs reports whether the turn shows a sign of being a detail of the
// request: a value, a name, a requirement, or a word that the user has used before.
func (u utterance) informs(known wordSet) bool {
	return len(numbers(u.gist)) > 0 || len(names(u.text)) > 0 || known.shared(u.content) > 0 || requirement().MatchString(u.gist)
}

var conjunctions = listOf(`after before because since unless until while assume suppose say`)

var (
	quotation = pattern("\"([^\"\n]+)\"|“([^”\n]+)”|`([^`\n]+)`")
	label     = pattern(`\b[a-z]{3,} (\d{1,2}|[ivx]{1,4})\b`)
	definite  = pattern(`\bthe ((?:\w+ )?\w+)`)
	// revises marks a turn that wants something otherwise than it is.
	revises = pattern(`\b(instead|rather than|replace|swap|switch|rename|move|remove|delete|drop|cut|lose|rid of|take (out|off)|change|not|never|no|\w+n't|refuses?|hates?|hurts?|wrong)\b`)
)

// cites reports whether the turn takes up wording that a was the first to use.
// A guess often foresees the words of a detail, so sharing one is not enough.
func (u utterance) cites(a answer, known wordSet) bool {
	for _, m := range quotation().FindAllStringSubmatch(u.gist, -1) {
		if quoted := m[1] + m[2] + m[3]; strings.Contains(a.text, quoted) && introduces(a, contentWords(quoted), known) {
			return true
		}
	}
	for _, l := range label().FindAllString(u.gist, -1) {
		if strings.Contains(a.text, l+":") {
			return true
		}
	}
	if len(numbers(u.gist)) > 0 || u.corrects() {
		return false
	}
	if revises().MatchString(u.gist) {
		return introduces(a, u.content, known)
	}
	return !a.calculates && introduces(a, contentWords(strings.Join(definite().FindAllString(u.gist, -1), " ")), known)
}
