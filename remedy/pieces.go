package remedy

// This file guesses whether a conversation is one request that came in pieces. A
// wrong guess loses nothing, but to repeat a request that is settled draws a small
// model back to its old reply. So in doubt the answer is no.

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/text/prose"
)

// Beyond these limits a conversation is unlikely to be one request, and to repeat
// it would cost much.
const (
	maxPieces   = 32
	maxRepeated = 16 << 10 // bytes
)

// piecesOf returns the text of each of the user's messages if they seem to make
// one request, and else nil.
func piecesOf(messages []chat.Message) (pieces []string) {
	first, last := slices.IndexFunc(messages, isUser), lastUser(messages)
	if first < 0 {
		return nil
	}
	var reply string // the latest
	replied, repeated := false, 0
	for _, m := range messages[first : last+1] {
		switch {
		case isInstruction(m):
		case isPlainReply(m):
			reply, replied = m.Content, true
		case !isUser(m), // a tool may have done what was asked
			!bytes.Equal(m.Extra["name"], messages[first].Extra["name"]),
			strings.TrimSpace(m.Content) == "",
			len(pieces) == maxPieces || repeated > maxRepeated,
			replied && (hasQuestion(m.Content) || movesOf(m.Content)&newRequest != 0):
			return nil
		default:
			pieces, repeated = append(pieces, m.Content), repeated+len(m.Content)
		}
	}
	switch latest := messages[last].Content; {
	case !replied, respondsTo(reply, latest):
		return nil
	case strings.Contains(latest, pieces[0]): // the user has repeated the request already
		return nil
	case len(pieces) == 2 && !shareAWord(pieces[0], latest): // most second messages are about the reply
		return nil
	}
	return pieces
}

// respondsTo reports whether a message corrects something or responds to the reply
// before it, rather than add a detail to the request.
func respondsTo(reply, message string) bool {
	const fewWords = 3
	n := len(wordsOf(message))
	return n <= 1 || n <= fewWords && invitesAnswer(reply) || movesOf(message)&(correction|response) != 0
}

// invitesAnswer reports whether a reply ends in a question, or has a list to pick from.
func invitesAnswer(reply string) bool {
	return endsInQuestion(reply) ||
		slices.ContainsFunc(prose.Split(prose.Tail(reply)), func(s prose.Sentence) bool { return s.Item })
}

// A move is something other than a detail that a message can be.
type move uint32

const (
	newRequest move = 1 << iota
	correction
	response
)

// signs has a few English signs of each move.
var signs = prose.NewLexicon(map[move]string{
	newRequest: `^write|draft|suggest a|an|one|me|some, ^tell me, ^explain|translate|rewrite,
		new|another|different question|topic, ^unrelated`,
	correction: `^sorry|oops|wait|actually|scratch, instead, i meant, second thought|thoughts, ^make that`,
	response: `^yes|no|ok|okay|thanks|thank|great|perfect, ^your, you say|said|wrote|gave|were, ^make it shorter|longer|more|less,
		first|second|third|last|other one|option`,
})

func movesOf(message string) (moves move) {
	for _, sentence := range prose.Split(head(message)) {
		moves |= signs.In(sentence.Words)
	}
	return moves
}

// head returns the start of a message. The rest of a long one is apt to be pasted text.
func head(message string) string { return message[:min(len(message), 1024)] }

// shareAWord reports whether two texts have a word of some length in common.
func shareAWord(a, b string) bool {
	const shortest = 4
	stems := func(text string) (all []string) {
		for _, word := range wordsOf(text) {
			if stem := prose.Stem(strings.ToLower(word)); len(stem) >= shortest {
				all = append(all, stem)
			}
		}
		return all
	}
	known := stems(a)
	return slices.ContainsFunc(stems(b), func(stem string) bool { return slices.Contains(known, stem) })
}

// wordsOf returns the first words and numbers of a text, in any script. A Chinese character is a word.
func wordsOf(text string) (all []string) {
	for tokens := words.FromString(head(text)); tokens.Next(); {
		if r, _ := utf8.DecodeRuneInString(tokens.Value()); unicode.IsLetter(r) || unicode.IsNumber(r) {
			all = append(all, tokens.Value())
		}
	}
	return all
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(text))
	return r
}

func endsInQuestion(text string) bool { return strings.ContainsRune("?？؟", lastRune(text)) }

func hasQuestion(message string) bool {
	return endsInQuestion(message) || slices.ContainsFunc(strings.Fields(head(message)), endsInQuestion)
}
