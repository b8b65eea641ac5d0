package prose

// An Intent is a set of things that a sentence does.
type Intent uint32

// What a sentence can do. A closing offer is never a Question or a Request.
const (
	Question  Intent = 1 << iota // ends in a question mark
	Request                      // asks for information in so many words
	Offer                        // offers more help, or asks whether all is well
	Lack                         // says that the facts do not suffice
	Refusal                      // declines
	Condition                    // opens one of several cases

	Asks = Question | Request
)

// Is reports whether the sentence does any of the given things.
func (s Sentence) Is(intent Intent) bool { return s.Intent&intent != 0 }

const (
	giveVerbs  = "provide|tell|share|specify|give|clarify|supply|confirm|describe|elaborate"
	solveVerbs = "determine|calculate|compute|answer|solve|provide|give|say|tell|know|find|complete|definitively|accurately|proceed"
	factNouns  = "information|info|details|detail|context|data|specifics"
)

var intents = NewLexicon(map[Intent]string{
	Request: `please|kindly ` + giveVerbs + `, could|can|would|if|once|when you ` + giveVerbs + `,
		if you can|could ` + giveVerbs + `, ^tell|give me, just tell|give me,
		let me know what|which|how|who|when|where|the|your|more|those|these,
		need|needs|helpful|like|have to know, need|require more|additional|some|further ` + factNouns + `|more|additional,
		need a few|bit|little|couple more|details|of, need the following, would|i'll|i'd|still need ` + factNouns + `, ^once i|we know|have,
		i|i'll|i'd need the|a|an|your|you|some|more, i would|will|still|just|also need the|a|an|your|you|some|more,
		i'm|we're missing, i'm|we're still missing, what else, be more specific, tell me more`,
	Offer: `let me know if|whether|should, feel free, hesitate to, anything else, hope this|that, would you like me,
		do you want me, want me to, shall i, does this|that help|answer|look|sound|work|seem, make sense,
		is this|that correct|right|clear|helpful|okay|ok|what, any other|further|more questions, if you have any|more|other,
		if you need any|more|further|help, if you'd like, if you would like, need any changes,
		would you like to see|explore|try|adjust|add|change|calculate|know, would you like any|another|help`,
	Lack: `cannot|can't|couldn't ` + solveVerbs + `, unable|impossible|able|possible to ` + solveVerbs + ` without,
		unable|impossible to ` + solveVerbs + `, not possible|able to ` + solveVerbs + `, can not ` + solveVerbs + `,
		cannot|can't be determined|calculated|answered|solved|found, no way to|of,
		not|isn't enough ` + factNouns + `, don't|not have enough|any|sufficient|access, insufficient|missing ` + factNouns + `,
		without knowing|more|additional|further, without that|this|the|these|those|specific ` + factNouns + `,
		don't|not know, still unknown`,
	Refusal: `i cannot|can't|won't help|assist|do|write|comply|fulfil|fulfill|create|support|engage|share,
		unable|able to help|assist|comply|fulfil|fulfill with|that|this, i will not, i must|respectfully decline,
		i'm|am unable|not to|able, i refuse`,
	Condition: `^if|assuming|otherwise|alternatively|option|scenario|case|possibility|interpretation, ^even|but|or|and if, ^however if`,
})

func intent(words []Word, question bool) Intent {
	found := intents.In(words)
	switch {
	case found&Offer != 0:
		return found &^ (Request | Condition)
	case question:
		return found&^Condition | Question
	case found&Request != 0:
		return found &^ Condition
	}
	return found
}
