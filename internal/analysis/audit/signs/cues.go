package signs

import (
	"strings"

	"github.com/astray-eval/astray/internal/text/prose"
)

// A cue is a set of things that a user's words do.
type cue uint32

const (
	faults    cue = 1 << iota // says that the reply is wrong
	recalls                   // tells what the user had asked for
	wanted                    // the same, if it is set against something else
	clarifies                 // tells what the user had meant
	restates                  // says that the user has said it before
	again                     // the same, if it opens a message that goes on

	// These keep the others from counting.
	ownChange // the user was wrong, or has changed their mind
	mayChange // the user may have
	supposes  // what follows is not claimed
	elsewhere // it is about another conversation
	declines  // turns down an offer
	assents
	closes
	asksAgain // for the same reply
	asksRetry
	asksMore // of the same kind
	asksEdit

	asksWhich // of a reply: what the user means
)

const (
	that  = "that|this|those|these"
	is    = "is|are|was|were|seems|looks|sounds"
	wrong = "wrong|incorrect|false|inaccurate|untrue|mistaken|backwards|flawed|nonsense|misleading"
	right = "right|correct|true|accurate"
	work  = "answer|answers|response|responses|reply|solution|calculation|calculations|math|proof|reasoning|argument|" +
		"explanation|example|statement|claim|definition|result|code|summary|translation|information"
	told = "said|told|mentioned|stated|explained|specified|indicated|noted|wrote"
	gave = told + "|gave|given|provided|shared|answered"
	nth  = "second|third|fourth|fifth|last|umpteenth|hundredth|nd|rd|th"
)

// cues are matched against a clause as [plainWords] gives it.
var cues = prose.NewLexicon(map[cue]string{
	faults: `^` + that + `|you ` + is + ` ` + wrong + `, ^` + that + ` ` + is + ` the|a|all|both wrong,
		^` + that + ` ` + is + ` not ` + right + `|it|my, ^it is not ` + right + `, ^not ` + right + `,
		^` + that + `|it ` + is + ` not what|how i|we, ^` + that + ` ` + is + ` not the one|right|correct|question,
		^` + that + ` ` + is + ` a different question, ^that|this can|does not be|seem|look|sound ` + right + `,
		do not think|believe that|this|it is ` + right + `, ^that|this contradicts,
		that|this|it does|did not answer|address my|the|what, ^that|this does not make sense, ^that|this makes no sense,
		your ` + work + ` ` + is + ` ` + wrong + `|off, your ` + work + ` ` + is + ` not ` + right + `,
		^that|this|the ` + work + ` is|are|was ` + wrong + `, your ` + work + ` ignores|misses|omits|contradicts,
		mistake|error|flaw in your ` + work + `, is|be a|some misunderstanding,
		not what i|we asked|said|meant|requested|told, not what i am|was asking|saying|after,
		opposite of what i, not the ` + work + `|format|one|thing i asked|wanted|meant|requested,
		you misunderstood|misunderstand|misunderstanding|misread|misheard|misinterpreted|
		misspelled|miscalculated|miscounted,
		you forgot|forgotten|missed|ignored|omitted|skipped|overlooked|dropped|contradicted|invented,
		^you confused, you got confused, you left out|off, you mixed|messed up|them|it, you lost track,
		you made a|an|another mistake|error|typo, you made that|this|it up, you did the opposite, you answered a different,
		you are|keep|be ignoring|forgetting|missing|confusing|mixing|contradicting|misunderstanding|hallucinating,
		you are using the old, you were supposed to,
		you did|have not follow|answer|listen|read|include|understand|address|add|keep|use|mention|do|fix|account,
		^you do not understand|listen, ^reread|read my, ^read what i,
		you are not following|answering|listening|reading|understanding|getting,
		^i|we did not say, i did not ask|tell for|you|about|that, i did not want you, i never said|asked|mentioned|told,
		did you read|hear what|my, who said anything, why did you change|remove|delete|ignore|drop`,
	recalls: `^i|we said|specified|requested|stated, ^i|we asked|told you, ^i|we asked for|about,
		what i said|asked was|for, ^i wanted you to, ^my question|request was about|for`,
	wanted:    `^i|we wanted|needed|chose|picked`,
	clarifies: `^i meant, what i meant, ^i am|was asking|talking|referring about|for|to`,
	restates: `i already ` + gave + `, i have already ` + gave + `, already sent|asked you,
		i just told|gave|said|answered, i have just told|given|said, ^i have told|given you, ^i have said that|this|it,
		i keep telling|saying|asking|repeating, as|like i ` + told + `, as|like i have|just ` + told + `,
		^as ` + told + `, i ` + gave + ` you|that|this|it already|before|earlier|twice|above,
		^i ` + told + ` before|earlier|above|already, ^i gave|sent you, ^you already asked|have|know,
		you have already asked, you keep asking, ^you asked me|that|this already|before|that,
		why are|do you ask|asking me|again, ^for the ` + nth + ` time,
		` + nth + ` time i am|have asking|asked|told|telling|said,
		times do|must i have|need to say|tell|repeat|ask, repeat|repeating myself, ^i|to repeat|reiterate, let me reiterate,
		i will|am ask|say|asking|saying again, i will say it|this again, did not i just|already tell|say|give,
		we have been over this, is in my first|last|previous|earlier|original message, ^scroll up, ^again i|my`,
	again: `^again, ^once more|again, ^one more time`,

	ownChange: `my mistake|bad|fault|error|typo, ^typo, changed|change my mind, on second thought|thoughts, oops|whoops,
		scratch|forget that, never mind, i was wrong|mistaken, i misspoke|mistyped|misread|misunderstood,
		i know i said, change of plan|plans, i made a|an mistake|error|typo, i meant to, mistake on my,
		i gave|told|sent you the|a wrong, i said|typed|wrote|gave the|a wrong`,
	mayChange: `apologize|apologies|instead|rather, ^now, let's, make it|that, i would prefer`,
	supposes:  `if|whether|unless|suppose|imagine|pretend|ensure|when, in case, make sure`,
	elsewhere: `yesterday, last week|month|time|night, days|weeks|months ago, to|told him|her|them, on the phone,
		your colleague|agent|team|staff`,
	declines: `thanks|thank|fine|okay|ok|good|great|perfect|problem|worries|necessary|nothing, that is all|it, no need,
		i do not have|know|remember`,
	assents: `^yes|yeah|yep|correct|confirm|confirmed|no, go ahead, proceed, sounds|looks good|great`,
	closes:  `thanks|thank|bye|goodbye`,
	asksAgain: `repeat that|it|the|your|what|this, resend|recap, remind me, what was|were, once more, one more time,
		say|show|send|give|print|list|read|tell|write that|it|them|me again`,
	asksRetry: `retry, try|check|look again, try|check it|that again|now, another try`,
	asksMore:  `another|more|next|continue|different, go on, keep going`,
	asksEdit: `add|remove|replace|rewrite|rephrase|modify|edit|revise|fix|make|include|incorporate|ensure|shorten|
		sort|reorder|format|convert|translate|swap|delete, you|and|now|just change,
		^change|use|end|start|begin|put|list|write|keep|avoid`,

	asksWhich: `which|what|specify|specific|clarify|referring|asking|inquiring|mean|context|or, more details|information`,
})

// plainWords returns the words of a clause with contractions spelled out, and
// without interjections and the adverbs that only add force.
func plainWords(clause string) []prose.Word {
	var words []prose.Word
	add := func(texts ...string) {
		for _, text := range texts {
			words = append(words, prose.Word{Text: text})
		}
	}
	for _, w := range prose.Words(clause) {
		switch w.Text {
		case "still", "clearly", "specifically", "explicitly", "really", "quite", "even", "totally", "completely",
			"simply", "literally", "obviously", "exactly", "definitely", "actually", "also", "previously", "originally",
			"please", "entirely", "absolutely":
		case "um", "uh", "hm", "hmm", "ugh", "oh", "well", "wait", "but", "and", "so", "sorry", "lol", "hey", "ok", "okay":
			if len(words) > 0 {
				add(w.Text)
			}
		case "just":
			if len(words) == 0 || words[len(words)-1].Text != "you" {
				add(w.Text)
			}
		case "think", "believe", "afraid":
			if n := len(words); n == 1 && words[0].Text == "i" || n == 2 && words[1].Text == "am" {
				words = words[:0]
			} else {
				add(w.Text)
			}
		case "can't", "cant", "cannot":
			add("can", "not")
		case "dont", "didnt", "doesnt", "isnt", "wasnt", "arent":
			add(strings.TrimSuffix(w.Text, "nt"), "not")
		case "thats", "that's", "it's", "there's":
			add(strings.TrimRight(w.Text, "'s"), "is")
		case "u":
			add("you")
		case "youre":
			add("you", "are")
		case "im":
			add("i", "am")
		case "ive":
			add("i", "have")
		default:
			stem, ending, _ := strings.Cut(w.Text, "'")
			switch ending {
			case "t":
				add(strings.TrimSuffix(stem, "n"), "not")
			case "m":
				add(stem, "am")
			case "re":
				add(stem, "are")
			case "ve":
				add(stem, "have")
			case "ll":
				add(stem, "will")
			default:
				add(w.Text)
			}
		}
		// "You have missed" and "you seem to have missed" read as "you missed".
		if n := len(words); n >= 3 && words[n-2].Text == "have" && isParticiple(words[n-1].Text) {
			if words[n-3].Text == "you" {
				words = append(words[:n-2], words[n-1])
			} else if n >= 5 && words[n-5].Text == "you" && words[n-3].Text == "to" {
				words = append(words[:n-4], words[n-1])
			}
		}
	}
	return words
}

func isParticiple(word string) bool {
	return strings.HasSuffix(word, "ed") || strings.HasPrefix(word, "mis") ||
		word == "made" || word == "left" || word == "got" || word == "forgotten"
}
