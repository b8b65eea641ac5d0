package remedy

import (
	"slices"
	"strings"
)

// An utterance is what the rules know of one of the user's turns. The rules
// lean towards keeping a reply: one kept in vain is no worse than no remedy.
type utterance struct {
	text    string  // the turn, less the middle of any pasted document
	gist    string  // text in lower case, less an opening "ok" or "well"
	content wordSet // its content words
	length  int     // in words
}

// maxGist is how many bytes of a turn the rules read.
const maxGist = 600

var filler = pattern(`^((ok(ay)?|oh|ah|hm+|um+|well|so|and|also|but|now|then|alright|please|hey)\b[\s,.!:;-]*)+`)

func newUtterance(text string) utterance {
	text = strings.ReplaceAll(ends(strings.TrimSpace(text), maxGist), "’", "'")
	gist := filler().ReplaceAllString(strings.ToLower(text), "")
	return utterance{text: text, gist: gist, content: contentWords(gist), length: len(words(gist))}
}

const (
	clauseStart   = `(^|[.!?:;,\n—] *)`
	sentenceStart = `(^|[.!?\n] *)`
	clauseEnd     = `\s*($|[.,;:!?)—]| - )`
	politely      = `((please|now|just|can you|could you|would you|will you) )*`
	ordinal       = `(first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|\d+(st|nd|rd|th)|last|final|middle|top|bottom|other|former|latter)`
	// replyPart names a reply or a piece of one.
	replyPart = `(answer|reply|response|solution|result|version|draft|attempt|explanation|suggestions?|list|code|query|summary|translation|paragraph|sentence|bullet|step|line|point|ending|intro|title|tone)`
)

var (
	question = pattern(`\?(\s|$)|^(why|(what|which|who|where|when|how)('s| (is|are|was|were|do|does|did|can|would|should|many|much|about)))\b`)
	// refinement is an instruction in the form of a question.
	refinement = pattern(`^((can|could|would|will) (you|we)|did i (mention|say))\b`)
	newTask    = pattern(`(^|[.!:] +)` + politely + `(write|draft|compose|create|generate|translate|summari[sz]e|explain|describe|define|tell me|give me|show me|help me|suggest|recommend|plan` +
		`|solve|calculate|compute|work out|prove|discuss|design|develop|outline|brainstorm|come up with|critique)\b`)
)

// asks reports whether the turn is a real question.
func (u utterance) asks() bool {
	return question().MatchString(u.gist) && !refinement().MatchString(u.gist)
}

// requests reports whether the turn asks for something, as against adding a detail.
func (u utterance) requests() bool { return u.asks() || newTask().MatchString(u.gist) }

// wishes reports whether the turn says what the user wants done.
func (u utterance) wishes() bool { return wish().MatchString(u.gist) }

var questionGame = pattern(`\b(questions?|quiz\w*|trivia|riddles?|jokes?|interview\w*|(ask|test|teach|tutor) me|practi[cs]e|game|play|pretend|role-?play|translate|rewrite|rephrase)\b`)

// invitesQuestions reports whether a question could be the very thing that the turn asks for.
func (u utterance) invitesQuestions() bool { return questionGame().MatchString(u.gist) }

var existential = pattern(`\bthere('s| (is|are|was|were))\b|\b(is|are|was|were) there\b`)

// leans reports whether the turn has a word that may stand for something said before it.
func (u utterance) leans() bool {
	return pronoun().MatchString(existential().ReplaceAllString(u.gist, "")) || carryOver().MatchString(u.gist)
}

var correction = pattern(`^(actually|sorry|oops|whoops|wait|hold on|rather)\b` +
	`|\b(correction|i meant|i misspoke|i mistyped|i misread|my (mistake|bad)|i was (wrong|mistaken)|i made (a mistake|an error)|i got (that|it|this|the( \w+){1,2}) wrong|typo` +
	`|never ?mind|take (that|it) back|changed my mind|change of plans?|on second thoughts?|no longer|after all` + clauseEnd + `)` +
	`|` + clauseStart + politely + `((scratch|strike|forget|ignore|disregard|cancel) (about )?(that|what i)|make that|forget (about )?the)\b|, not \W?\d|\bnot \W?\d\S* but\b|\d \w* ?instead of \W?\d`)

// corrects reports whether the turn takes back something that the user said.
func (u utterance) corrects() bool { return correction().MatchString(u.gist) }

var (
	// verdict answers a question, or accepts or rejects a reply.
	verdict = pattern(`^(yes|yeah|yep|yup|sure|nope|nah|thanks|thank you|of course|go ahead|sounds|looks (good|right|fine|wrong))\b` +
		`|^(no|right|correct|exactly|great|good|perfect|nice|fine|wrong|both|neither|either|none|maybe|not really|not quite|absolutely|definitely|agreed)( thanks| please| of (them|those|these))?` + clauseEnd +
		`|^(i|we|he|she|they|it) (do|does|did|will|would|can|is|are|am|have|has)( not|n't)?` + clauseEnd +
		`|\b(that|this|it)('s| is| was| seems| looks) (not |still )?(wrong|right|correct|incorrect|fine|good|too \w+)\b` +
		`|\b(that|this|it) (still )?(works|worked|fails|failed|crashes|throws|(doesn't|didn't|does not|did not) (work|compile|run|help))\b` +
		`|\b(i|i'm|i am) (still )?(get|got|getting) (an? |this |the same )?\w*(error|exception)`)
	mention = pattern(`\byou('ve| have| had| just)? (said|say|wrote|written|gave|given|mentioned|suggested|listed|proposed|offered|recommended|showed|used|got|found|quoted|described|mean|meant|missed|forgot|made|assumed|are|were)\b` +
		`|\byour\b|\b(that|this|previous|last|same|` + ordinal + `) ` + replyPart + `\b|\b(the|as|from|see) above\b|\b(step|line|point) \d` +
		`|\b(do|use|try|like|with|of) (that|this|those|these)` + clauseEnd + `|\b(that|this) (one|number|total|amount|figure)` + clauseEnd)
	edit = pattern(clauseStart + politely + `(` +
		`(make|put|turn|do|keep|change|convert|format|round|double|halve|multiply|divide|add \S+ to|subtract \S+ from) (it|this|them|those|these|that \D)` +
		`|say (it|this|that (again|in|more|less|like|differently))\b` +
		`|(shorten|lengthen|expand|simplify|rewrite|reword|rephrase|redo|revise|refactor|rename|reorder|rearrange|polish|proofread|fix|undo|elaborate|continue|go on|keep going|try again|tell me more)\b` +
		`|(translate|summari[sz]e|explain|check|repeat|clarify) (it|that|this|them)\b` +
		`|(add|remove|delete|drop|cut|change|replace|swap|move) (\w+ ){1,3}?` + replyPart + `s?\b` +
		`)|^(a (bit|little) |much |even )?(again|another( one)?|(more|less|too)( \w+)?|(short|long|simpl|brief|funni|clear|friendli)er|(in|as an?) [a-z]+( [a-z]+)?)(,? please)?[.!?]*$` +
		`|^(why|how come|how so|really|are you sure|what about|how about|what if)\b`)
)

// discusses reports whether the turn speaks of a reply, or asks to change it.
func (u utterance) discusses() bool {
	return mention().MatchString(u.gist) || edit().MatchString(u.gist)
}

// pointsAt reports whether the turn needs the reply just before it. Known holds
// the words that the user has used before.
func (u utterance) pointsAt(a answer, known wordSet) bool {
	switch {
	case verdict().MatchString(u.gist), u.discusses(), foreign(u.gist), a.acts, u.reacts(), u.cites(a, known):
		return true
	case !a.calculates && !u.informs(known) && !u.corrects():
		return true
	case a.onlyAsks && u.length <= 6 && !u.corrects():
		return true
	case a.asks || a.offers:
		return u.length <= 3 || len(u.content) == 0 && !u.corrects() || a.onlyAsks && introduces(a, u.content, known)
	}
	return len(u.content) == 0 && len(numbers(u.gist)) == 0
}

// borrowsFrom reports whether the turn names something that a brought up.
func (u utterance) borrowsFrom(a answer, known wordSet) bool {
	if a.offers {
		return introduces(a, u.content, known)
	}
	return introduces(a, names(u.text), known)
}

// introduces reports whether a used any of the words before the user did.
func introduces(a answer, words, known wordSet) bool {
	for w := range words {
		if a.content[w] && !known[w] {
			return true
		}
	}
	return false
}

var (
	choice = pattern(`\b` + ordinal + ` (ones?|two|three|options?|choices?|ideas?|suggestions?|alternatives?)\b|\bthe (former|latter)\b` +
		`|\b(option|choice|idea|suggestion) #?(\d+|[a-h]|one|two|three|four|five)\b|^(number |no\. ?|#)\w+` + clauseEnd +
		`|\bthe (\w+(er|est)|(more|most|less|least) \w+) (one|option)\b` +
		`|\b(go(es|ing)? (with|for)|went (with|for)|(i|we)('ll|'d| will| would)? (take|pick|choose|prefer)|let's (take|do|use|pick|try)|(pick|choose) one)\b` +
		`|` + clauseStart + `(the )?` + ordinal + `( please)?` + `\s*($|[.!?])`)
	looseChoice = pattern(`\b` + ordinal + `\b|\bthe (\w+est|most|least)\b|\b(number|item) \w+|#\d|\b(that|this|those|these|same)\b`)
	place       = pattern(`\b(?:the (first|second|third|fourth|fifth|sixth|last|former|latter)(?: (?:one|option|choice)\b| please|` + clauseEnd + `)|option ([1-6])\b)`)
	ordinals    = pattern(`\b` + ordinal + `\b|\b\d\b`)
	hedged      = pattern(`\b(not|no|never|except|but|without|than|from|to|before|after|instead|remove|drop|skip)\b|n't|\?|\b(on|by|until|since) the \w+` + clauseEnd) // "on the second" may be a date
)

// picks reports whether the turn chooses among things that the assistant named.
func (u utterance) picks(previous answer) bool {
	return choice().MatchString(u.gist) || previous.offers && looseChoice().MatchString(u.gist)
}

// pickFrom returns the item that the turn plainly chooses by its place, or "".
func (u utterance) pickFrom(items []string) string {
	m := place().FindStringSubmatch(u.gist)
	if m == nil || len(ordinals().FindAllString(u.gist, 2)) > 1 || hedged().MatchString(u.gist) {
		return ""
	}
	i := slices.Index([]string{"first", "second", "third", "fourth", "fifth", "sixth"}, m[1])
	switch m[1] {
	case "last":
		i = len(items) - 1
	case "former", "latter":
		if len(items) == 2 {
			i = slices.Index([]string{"former", "latter"}, m[1])
		}
	case "":
		i = int(m[len(m)-1][0] - '1')
	}
	if i < 0 || i >= len(items) || len(items[i]) > 200 {
		return ""
	}
	return items[i]
}
