package math

import (
	"github.com/astray-eval/astray/internal/text/prose"
)

// A cue is a set of hints that words give about the numbers near them.
type cue uint32

const (
	// Of a sentence, or of what follows in it.
	announces cue = 1 << iota // "the answer is"
	concludes                 // "therefore"
	sums                      // "in total"
	revises                   // "wait, actually"
	digresses                 // "to check", "note that"
	restates                  // "given:", "you said"
	imagines                  // "for example"
	pretends                  // "let's say"
	courteous                 // a question that wants no facts
	operates                  // "adding"
	supposes                  // "assuming"
	plans                     // "next, multiply by"
	poses                     // "Question:", as a model that runs on makes up the next one
	varies                    // "would", "a common mistake"
	upholds                   // "stands", of an earlier answer

	// Of a clause.
	subordinates // "because"
	qualifies    // at its start: "with"
	enumerates   // and may run on: "including"
	begins       // "initially"

	// Of the number just after.
	asserts    // "is"
	determines // "all", "the"
	places     // "over", "in"
	labels     // "step"
	denies     // "not"
	softens    // "about"; the word before it counts instead

	// Of a request.
	wantsMoney
	wantsTime
	wantsAge
	wantsPercent
)

var cues = prose.NewLexicon(map[cue]string{
	announces: `answer|answers is|are|remains|would|will|should|stays|still|to, ^answer|answers|conclusion|ans,
		final|correct answer|answers, ^final result, bottom line, in conclusion`,
	concludes: `therefore|thus|hence|so|consequently|finally, round|rounds|rounded|rounding up|down|to,
		^result|summary, in summary, to summarize|summarise, this|that|which means`,
	sums: `total|altogether|overall|combined|sum, in all`,
	revises: `^wait|actually|oops|correction, ^but wait, my mistake, i made a|an mistake|error,
		let me recalculate|redo|correct, on second thought`,
	digresses: `^check|checking|verify|verification|verifying|note|alternatively|indeed, to|let's|can|me check|verify|double, quickly check,
		please note, keep in mind, in reality|practice, for comparison|reference, this ensures|matches|confirms|assumes`,
	restates: `^given information|that, you said|mentioned|told|stated, we know, know that, key points|details|information, ^noted, i understand`,
	imagines: `example|examples|hypothetical|hypothetically|illustrate|illustration|illustrative|imagine|pretend, for instance`,
	pretends: `let's say, ^suppose|say`,
	courteous: `would you like, do you want, can i help, what else, how else, is there anything,
		are you satisfied|happy, am i correct|right, how i can help`,
	operates: `add|adding|subtract|subtracting|multiply|multiplying|divide|dividing|round|rounds|rounding|rounded|half|twice|double`,
	supposes: `assume|assuming|assumed|assumption|suppose`,
	plans: `^add|subtract|multiply|divide|calculate|find|determine|compute|convert,
		need to find|calculate|determine|add|subtract|multiply|divide|know, let's|we'll find|calculate|determine`,
	poses: `^question|q|problem|exercise, next|another|new question|problem`,
	varies: `would|mistakenly|incorrectly|wrongly|variant|variation, ^bonus,
		common mistake|error, wrong|incorrect answer`,
	upholds: `stands|unchanged|unaffected|quoted, stays|remains|is the same, still holds|applies|correct|valid,
		doesn't|not|won't change|affect, changes nothing, nothing changes, as before, you're welcome`,

	subordinates: `since|because|assuming|if|although|though|unless|whereas|when|while, given that|each`,
	qualifies:    `with|given|considering|after|before|including|consisting|excluding|using|as|each|where|despite|based|factoring|accounting`,
	enumerates:   `including|consisting|with|accounting|factoring|considering`,
	begins:       `start|starts|started|starting|begin|begins|began|beginning|initial|initially|original|originally, at first`,

	asserts: `is|are|be|was|were|remains|get|gets|got|gives|has|have|had|need|needs|take|takes|cost|costs|leaves|leaving|
		makes|make|earns|earn|pay|pays|paid|spent|spends|spend|it's|that's`,
	determines: `the|all|these|those|his|her|their|its|your|my|every|each|per|than|original|initial|first`,
	places:     `for|over|in|on|at|from|after|within|during|into|across|among`,
	labels: `step|day|week|month|year|part|option|equation|case|scenario|method|grade|item|chapter|no|
		january|february|march|april|june|july|august|september|october|november|december`,
	denies:  `not|isn't|wasn't|instead|rather|nor|never`,
	softens: `about|approximately|around|roughly|exactly|only|just|still|now|nearly|precisely|indeed`,

	wantsMoney: `money|cost|costs|pay|pays|paid|spend|spends|spent|earn|earns|earned|price|profit|dollars|charge|charged|
		owe|owes|revenue|income|salary|worth|bill|change|refund|refunded|budget`,
	wantsTime:    `how long, how much time|longer, total time`,
	wantsAge:     `how old, age|ages`,
	wantsPercent: `percent|percentage|chance|probability|likelihood`,
})

// synonyms lets a reply word the goal differently from the request.
var synonyms = map[string]string{
	"altogether": "total", "together": "total", "combined": "total", "overall": "total", "sum": "total",
	"old": "age", "remaining": "left", "remain": "left", "remains": "left", "leftover": "left",
	"spent": "spend", "paid": "pay", "made": "make", "bought": "buy", "sold": "sell", "ate": "eat", "eaten": "eat",
	"took": "take", "got": "get", "ran": "run", "drove": "drive", "gave": "give", "lost": "lose",
	"required": "need", "require": "need", "requires": "need", "children": "child", "people": "person",
	"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annual": "year", "annually": "year",
}

func stemOf(word string) string {
	stem := prose.Stem(word)
	if stem != "" {
		if synonym, ok := synonyms[word]; ok {
			return prose.Stem(synonym)
		}
	}
	return stem
}
