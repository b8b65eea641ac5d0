package custom

import "github.com/astray-eval/astray/internal/text/prose"

// A sign is what a word says of a value beside it.
type sign uint32

const (
	labels      sign = 1 << iota // "answer: X"
	picks                        // "I choose X"
	copula                       // "the capital is X"
	padding                      // may stand between any of those and the value
	option                       // "option X"
	negates                      // "not X"
	excludes                     // "rather than X"
	approves                     // "X is correct"
	faults                       // "X is wrong"
	alternative                  // "X or Y"
	conjunction                  // "X and Y"
	supposes                     // "if it is X"
	qualifies                    // the sentence may not mean what it seems to
	contrasts                    // "but"
	revises                      // "actually"
	recalls                      // "my earlier answer"
)

var signs = prose.NewLexicon(map[sign]string{
	labels: `answer|answers|boxed|verdict|label|classification|sentiment|category|conclusion|
		antwort|respuesta|réponse|resposta|risposta|antwoord|ответ|案|答|选|選|解|답|정답|정답은|답은`,
	picks: `go|going|choose|pick|select|say|think|believe|guess|recommend|it|that|leaves|leaving|make|mean|meant|
		vote|stick|so|therefore|thus|hence|wähle|elijo|choisis|c'est`,
	copula: `is|'s|are|was|be|remains|ist|lautet|es|est|è|é|это|是|为|為|は`,
	padding: `the|a|an|my|with|for|as|would|will|must|should|has|to|then|clearly|definitely|certainly|indeed|still|
		also|actually|probably|likely|most|text|textbf|mathbf|mathrm|here|now|
		la|le|el|die|der|das|correcta|correcte|correta|corretta|え`,
	option: `option|choice|letter|statement|opción|l'option|opção|opzione|вариант|项`,
	negates: `not|never|non|neither|nor|cannot|can't|isn't|aren't|wasn't|don't|doesn't|wouldn't|won't|couldn't|
		shouldn't|hardly|nicht|kein|keine|pas|não|niet|не|不|非`,
	excludes:    `than|unlike|except|eliminate|eliminates|eliminating|exclude|excludes|out|besides|over`,
	approves:    `correct|right|best|closest|answer|richtig|richtige|correcta|correcto|正`,
	faults:      `wrong|incorrect|false|out|ruled|eliminated|tempting|falsch|incorrecta|incorrecto|faux|fausse|错`,
	alternative: `or|/|oder|ou|o|или|或`,
	conjunction: `and|&|und|et|y|и|和|、`,
	supposes:    `if|unless|whether|assuming|suppose|otherwise|wenn|falls|si`,
	qualifies: `maybe|perhaps|might|may|could|possibly|either|some|many|often|people|mistake|mistakenly|misconception|
		tempting|seem|seems|sounds|doubt|unlikely|formerly|once|used|initially|thought|claims|claimed|says|
		said|near|example|unsure`,
	contrasts: `but|however|though|although|yet|whereas|while|aber|pero|mais|但`,
	revises: `actually|wait|correction|oops|sorry|reconsidering|reflection|instead|scratch|hmm,
		second thought|thoughts, i mean|meant`,
	recalls: `earlier|previous|previously|stands|still|unchanged|remains|quoted|sure|before|same|welcome`,
})

func (t tokens) sign(i int) sign {
	if i < 0 || i >= len(t.list) {
		return 0
	}
	return signs.At(t.list, i)
}

// signsIn returns the signs of the tokens from start up to end.
func (t tokens) signsIn(start, end int) (all sign) {
	for i := start; i < end; i++ {
		all |= t.sign(i)
	}
	return all
}

// A stance is how far a reply stands behind a value that it mentions.
type stance int

const (
	rejected stance = iota // "not B", "B is wrong"
	supposed               // in a question or a condition
	named                  // and no more
	subject                // "B is a metal"
	claimed                // "the lightest is B"
	picked                 // "I'd go with B", "B is correct", or the reply opens or closes with it
	labelled               // "the answer is B", or the reply is nothing else
)

// maxClause is how many tokens around a mention are read.
const maxClause = 40

// sentence returns the bounds of the sentence around the tokens from start up to end.
func (t tokens) sentence(start, end int) (from, to int) {
	for from = start; start-from < maxClause && !t.endsSentence(from-1); {
		from--
	}
	for to = end; to-end < maxClause && !t.endsSentence(to); {
		to++
	}
	return from, to
}

// weigh sets the stance of a mention from the words around it.
func (t tokens) weigh(m *mention) {
	from, to := t.sentence(m.start, m.end)
	clause := m.start
	for clause > from && !t.is(clause-1, ",", ";", ":") && t.sign(clause-1)&contrasts == 0 {
		clause--
	}
	before, lead := t.stanceBefore(m.start)
	after, next := t.stanceAfter(m.end), t.skipClosers(m.end)
	leading, trailing := t.signsIn(clause, m.start), t.signsIn(m.end, to)

	m.heads = t.words(from, lead+1) == 0 && before <= named && (!t.isWord(next) || next > m.end || m.apart)
	opens := m.heads && t.words(0, min(from, maxClause)) == 0
	closes := m.heads && len(t.list)-m.end < maxClause && t.words(m.end, len(t.list)) == 0
	denied := before == named && t.signsIn(max(clause, m.start-3), m.start)&negates != 0 && t.endsSentence(next)
	conceded := t.is(clause, "since", "because", "while", "whereas") || t.is(m.start, "true") && t.is(m.end, "that")
	switch {
	case before == rejected, after == rejected && before < picked, denied:
		m.stance = rejected
	case opens && closes:
		m.stance = labelled
	case t.at(to) == "?" && before < labelled && (!opens || to == next), leading&supposes != 0:
		m.stance = supposed
	case opens, closes:
		m.stance, m.opens, m.closes = picked, opens, closes
	case conceded && before < labelled:
		m.stance = named
	case leading&qualifies != 0: // "you might think the answer is B"
		m.stance = min(max(before, after), subject)
	default:
		m.stance = max(before, after)
	}

	m.hedged = leading&(qualifies|negates|faults) != 0 || trailing&supposes != 0 || after == rejected ||
		(t.sign(m.start-1)|t.sign(next))&alternative != 0 || m.stance >= picked && !t.speaksForItself(clause, lead)
	if m.stance < labelled && !m.opens {
		m.hedged = m.hedged || t.signsIn(from, clause)&(supposes|qualifies) != 0 || trailing&(qualifies|contrasts) != 0
	}
}

// speaksForItself reports whether the words from start up to end, which lead to
// "answer is" or the like, leave it the writer's own: "so my final", but not "the user thinks the".
func (t tokens) speaksForItself(start, end int) bool {
	for i := end - 1; i >= start && !t.is(i, "so", "and", "therefore", "thus", "hence"); i-- {
		known := t.sign(i) != 0 || !inWord(t.firstRune(i)) ||
			prose.Stem(t.at(i)) == "" && !t.is(i, "you", "your", "they", "he", "she")
		if !known && !t.is(i, "i'd", "final", "short", "only", "appropriate", "accurate", "overall") {
			return false
		}
	}
	return true
}

// stanceBefore reads the words that lead up to a value. It also returns the place
// of the nearest one that is more than padding.
func (t tokens) stanceBefore(start int) (s stance, lead int) {
	var passed sign
	colon := false
	for lead = start - 1; lead >= 0 && start-lead < 12; lead-- {
		found := t.sign(lead)
		switch {
		case t.is(lead, ":", ">"), t.is(lead, "-", "–", "=") && t.sign(lead-1)&labels != 0:
			colon = true
			continue
		case t.at(lead) == "\n" && t.words(lead, start) == 0 && t.continues(lead),
			t.at(lead) == "," && t.is(lead-1, "so", "therefore"):
			continue
		case t.endsSentence(lead), t.is(lead, ",", ";"):
		case !t.isWord(lead), found&(copula|padding|option) != 0:
			passed |= found
			continue
		}
		break
	}
	found, earlier := t.sign(lead), t.sign(lead-1)
	asserts := passed&copula != 0 || colon
	switch {
	case found&(negates|excludes) != 0 && !t.is(lead+1, "only"),
		t.is(lead-1, "instead") && t.is(lead, "of"), t.is(lead-1, "anything", "all") && t.is(lead, "but"),
		found&(picks|labels) != 0 && t.deniedBefore(lead), found&faults != 0 && asserts && passed&option != 0,
		t.is(lead, "no") && passed&copula != 0 && !colon: // Spanish "no es"
		return rejected, lead
	case found&labels != 0 && (asserts || !t.is(lead, "answer", "answers", "category")),
		found&approves != 0 && asserts, earlier&approves != 0 && t.is(lead, "one", "match", "fit") && asserts:
		return labelled, lead
	case found&picks != 0 && (asserts || !t.is(lead, "it", "that")):
		return picked, lead
	case asserts:
		return claimed, lead
	}
	return named, lead
}

// continues reports whether the line that ends at i leads into the next.
func (t tokens) continues(i int) bool {
	for from := i; i >= 0 && from-i < 6 && t.is(i, "\n", "\\", "[", "$"); {
		i--
	}
	return t.is(i, ":") || t.sign(i)&(copula|labels) != 0
}

// deniedBefore reports whether the word at i is denied, as in "I don't think it" or "the wrong answer".
func (t tokens) deniedBefore(i int) bool {
	for from := i; from-i < 4 && t.sign(i-1)&(picks|padding) != 0 && !t.is(i-1, "so", "therefore", "thus", "hence"); {
		i--
	}
	return !t.is(i, "so", "therefore", "thus", "hence") && t.sign(i-1)&(negates|faults) != 0
}

func (t tokens) skipClosers(i int) int {
	for from := i; i-from < 6 && t.is(i, ")", "]", "}", "\"", "'", "$", "\\"); {
		i++
	}
	return i
}

// stanceAfter reads the words that follow a value.
func (t tokens) stanceAfter(end int) stance {
	i := t.skipClosers(end)
	aside := t.is(i, ":", "-", "–", "—", "(")
	if aside {
		i++
	}
	var passed sign
	for from := i; i-from < 6 && t.sign(i)&(copula|padding) != 0 && t.sign(i)&approves == 0; i++ {
		passed |= t.sign(i)
	}
	switch found := t.sign(i); {
	case found&negates != 0 && !aside, found&faults != 0 && (passed&copula != 0 || aside),
		t.is(i, "✗", "❌"), aside && t.is(i, "no") && !t.isWord(i+1):
		return rejected
	case found&approves != 0 && (passed&copula != 0 || aside), t.is(i, "✓", "✅"):
		return picked
	case passed&copula != 0:
		return subject
	}
	return named
}
