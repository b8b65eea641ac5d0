package remedy

import (
	"slices"
	"strings"
)

// This file finds where a topic ends. That costs the model all that came before,
// so a doubtful sign only starts a request of its own.

var (
	recall = pattern(`^((going|getting|coming|go|let's (go|get)) )?back to\b|\b(back|return(ing)?) to (the|my|our|that) (\w+ )?(question|topic|problem|subject|request)\b` +
		`|\b(you|your|we (discussed|talked))\b[^.?!]*\b(earlier|before|previously|originally|at first|at the (start|beginning))\b` +
		`|\b(your first|(the|your) (original|earlier)) (` + replyPart + `|options)\b|\b(our|this) (conversation|chat)\b`)
	// newTopic is an announcement in a clause of its own: "change the subject to…" and "give me a new question" are orders.
	newTopic = pattern(clauseStart + `((let's|let me|let us|can we|i('d| would)? (want|like) to|i('ve| have)( got)?|here('s| is)|time|on ?to|to|for|and|so|now|just|please|an?|totally|completely) )*` +
		`((new|different|unrelated|separate) (topic|subject|question|problem|task|matter)|unrelated` +
		`|(chang(e|ing)( of)?|switch(ing)?) (the )?(topics?|subjects?|gears)|on (a different|another|an unrelated|a separate) (note|topic|subject)` +
		`|something (completely|totally|entirely) different|start(ing)? (over|afresh|fresh)|forget (about )?(all (of )?(that|this)|everything|it all))` +
		`( (now|here|please|entirely|completely|for (you|now|a \w+)|a (bit|little)))?` + clauseEnd)
	maybeNewTopic = pattern(`(^|[.!,] )(let's |just |please )?forget (about )?(that|it|the)\b|\b(never ?mind|scrap that|mov(e|ing) on|(leave|drop|park) (that|this)|done with (that|this)|(another|next|one more) (question|problem|task)|something else|(that|this) aside|enough (of|about))\b|^separately\b`)
	wish          = pattern(`^(i('d| would)? (need|want|like) (help|to)|i('m| am) (trying|planning) to|let's talk|list|name|find|(can|could) you (list|name|find))\b`)
	handsOver     = pattern(`\b(here('s| is| are) (my|our|the)|the following|below|attached|pasted)\b[^.?!]*[:\n]`)
	carryOver     = pattern(`\b(same|above|previous|earlier|again)\b`)
	pronoun       = pattern(`\b(it|its|that|this|those|these|them|they|he|she|his|her|their|there)\b`)
	standingWish  = pattern(`\b((always|never|only) (answer|reply|respond|write|use|speak)|from now on|(answer|reply|respond) (only )?in|in (all|every) (of )?(your )?(answer|repl|respons)\w*|my name is|call me|i('m| am) (allergic|vegetarian|vegan|diabetic))\b`)
)

// recalls reports whether the turn reaches further back than the last reply.
func (u utterance) recalls() bool { return recall().MatchString(u.gist) }

// changesTopic reports whether the user says that what came before is over, and
// goes on to a request that can do without it. After a phrase that may only
// withdraw a detail, that request must have nothing in common with the known words.
func (u utterance) changesTopic(known wordSet) bool {
	if carryOver().MatchString(u.gist) {
		return false
	}
	if at := newTopic().FindStringIndex(u.gist); at != nil {
		rest := newUtterance(u.gist[at[1]:])
		isNew := known.shared(rest.content)*2 < len(rest.content)
		return (rest.requests() || rest.wishes()) && len(rest.content) >= 2 && isNew && !rest.needsObject()
	}
	at := maybeNewTopic().FindStringIndex(u.gist)
	if at == nil {
		return false
	}
	_, after, _ := strings.Cut(strings.NewReplacer(",", ".", ":", ".", ";", ".", "!", ".", "—", ".").Replace(u.gist[at[0]:]), ".")
	rest := newUtterance(after)
	return rest.requests() && !pronoun().MatchString(rest.gist) && len(rest.content) >= 2 && known.shared(rest.content) == 0
}

// suppliesMaterial reports whether the user gave a document, code or data in the
// step. A "new question" is then apt to be about that still.
func (s step) suppliesMaterial() bool {
	return len(s.user.Content) > maxGist || strings.Contains(s.user.Content, "```") || handsOver().MatchString(s.said.gist)
}

// needsObject reports whether the turn opens with an order on something unnamed, as in "write it as a poem".
func (u utterance) needsObject() bool {
	at := onPronoun().FindStringIndex(u.gist)
	return at != nil && at[0] == 0 && !strings.Contains(u.gist, ":")
}

// mayChangeTopic reports whether the turn could open a topic without saying so outright.
func (u utterance) mayChangeTopic(known wordSet) bool {
	return newTopic().MatchString(u.gist) || maybeNewTopic().MatchString(u.gist) && !u.corrects() ||
		u.wishes() && len(u.content) >= 3 && known.shared(u.content) == 0 && !pronoun().MatchString(u.gist)
}

// standingWishes returns the sentences that hold whatever the topic.
func (u utterance) standingWishes() []string {
	return slices.DeleteFunc(sentences(u.text), func(s string) bool { return !standingWish().MatchString(s) })
}
