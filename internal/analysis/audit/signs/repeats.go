package signs

import (
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/prose"
)

// mediaMark matches what stands for an image or file, which may differ each time.
var mediaMark = lazyre.New(`\[(image|audio|file)\]|<image>`)

// repeatsUser reports whether the gist of the user's message is that of an earlier
// one, or of whole sentences in it.
func repeatsUser(now *exchange, m message, earlier []*exchange) bool {
	const short = 12 // tokens, up to which a message may be a mere "yes" or "one more"
	gist := now.user.gist()
	if n := len(now.user.split()); n < 3 || now.user.topics() < 2 || n <= short && m.has(assents|asksMore|closes) {
		return false
	}
	// Any language may put a word for "again" first.
	rest := ""
	if opening, after, ok := strings.Cut(now.user.text, ": "); ok && len(opening) < 20 {
		rest = gistOf(tokens(after))
	}
	return slices.ContainsFunc(earlier, func(e *exchange) bool {
		before := e.user.gist()
		same := before == gist || before == rest && e.user.topics() >= 2 ||
			now.user.topics() >= 3 && len(e.user.text) <= maxMessage && strings.Contains(before, gist) &&
				isSentencesOf(gist, e.user.text)
		return same && e.reply.text != "" && !mediaMark().MatchString(now.user.text)
	})
}

// isSentencesOf reports whether gist is that of one or more whole sentences of text.
func isSentencesOf(gist, text string) bool {
	whole, ends := "", map[int]bool{0: true}
	for _, s := range prose.Split(text) {
		whole += gistOf(tokens(text[s.Start:s.End]))
		ends[len(whole)] = true
	}
	start := strings.Index(whole, gist)
	return start >= 0 && ends[start] && ends[start+len(gist)]
}

// repeatsReply reports whether the reply is an earlier one again, unasked.
func repeatsReply(now *exchange, m message, earlier []*exchange) bool {
	if m.has(asksAgain) || m.has(closes) && len(now.reply.text) < 200 && courtesy().MatchString(now.reply.text) {
		return false
	}
	return slices.ContainsFunc(earlier, func(e *exchange) bool {
		return nearlySame(&e.reply, &now.reply, &now.user, m.has(asksEdit))
	})
}

var courtesy = lazyre.New(`(?i)welcome|pleasure|glad|bye|(great|good|nice|wonderful) (day|trip)`)

// nearlySame reports whether a reply is an old one after an apology at most, or
// with about a tenth of its words changed. A change does not count as small if an
// edit was asked for, or if it is in code, a number, a negation or a word of the user's.
func nearlySame(old, reply, user *passage, editAsked bool) bool {
	const fewest, apology = 6, 14 // tokens
	if a, b := len(old.text), len(reply.text); a == 0 || b == 0 || max(a-b, b-a) > 100+a/8 {
		return false
	}
	before, after := old.split(), reply.split()
	if len(before) < fewest || len(after) < fewest || code(old.text) != code(reply.text) {
		return false
	}
	extra := len(after) - len(before)
	if 0 <= extra && extra <= apology && slices.Equal(after[extra:], before) {
		return !slices.ContainsFunc(after[:extra], hasDigit)
	}
	if editAsked || max(extra, -extra) > len(before)/5+apology {
		return false
	}

	// Pairs of neighbours show a change of order, which single tokens would not.
	pairs := make(map[[2]string]int, len(before))
	for i := range before[1:] {
		pairs[[2]string(before[i:])]++
	}
	shared := 0
	for i := range after[1:] {
		if pair := [2]string(after[i:]); pairs[pair] > 0 {
			pairs[pair]--
			shared++
		}
	}
	if 5*shared < 4*(len(before)-1) || len(after)-shared > len(after)/5+apology {
		return false
	}
	changed := map[string]int{}
	for _, token := range before {
		changed[token]++
	}
	for _, token := range after {
		changed[token]--
	}
	stems := map[string]bool{}
	for token, n := range changed {
		if n != 0 && (hasDigit(token) || isNegation(token)) {
			return false
		} else if stem := prose.Stem(token); n != 0 && stem != "" {
			stems[stem] = true
		}
	}
	return !slices.ContainsFunc(user.split(), func(token string) bool { return stems[prose.Stem(token)] })
}

func hasDigit(token string) bool { return strings.ContainsFunc(token, unicode.IsDigit) }

// code returns the text from a reply's first fence to its last.
func code(reply string) string {
	if start := strings.Index(reply, "```"); start >= 0 {
		return reply[start:strings.LastIndex(reply, "```")]
	}
	return ""
}
