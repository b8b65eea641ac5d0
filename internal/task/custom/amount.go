package custom

import (
	"math/big"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
	"github.com/astray-eval/astray/internal/transcript"
)

// An amount reads replies whose answer is a number, with or without a unit.
type amount struct {
	question *math.Question
	value    *big.Rat
	unit     string
}

// units gives the signs and names of money and of percent one spelling each.
var units = map[string]string{
	"$": "$", "usd": "$", "dollar": "$", "dollars": "$", "dólares": "$",
	"€": "€", "eur": "€", "euro": "€", "euros": "€",
	"£": "£", "gbp": "£",
	"¥": "¥", "yen": "¥", "yuan": "¥", "円": "¥", "元": "¥",
	"₹": "₹", "inr": "₹", "rupees": "₹",
	"¢": "¢", "cent": "¢", "cents": "¢",
	"%": "%", "percent": "%", "prozent": "%",
}

// parseAmount returns nil unless text is one number with at most a unit. Leading
// zeros make it a code instead, and a capital a name, as in "8 Alder".
func parseAmount(text, prompt string, shards []data.Shard) *amount {
	found := number.Find(text)
	if len(found) != 1 || found[0].Ordinal || found[0].Spelled {
		return nil
	}
	n := found[0]
	digits := strings.TrimLeft(text[n.Start:n.End], "-−")
	before, after := tokenize(text[:n.Start]), tokenize(strings.TrimSuffix(text[n.End:], "."))
	unit := unitOf(text, n)
	isCode := len(digits) > 1 && digits[0] == '0' && isDigit(rune(digits[1]))
	prefixed := len(before.list) == 0 || len(before.list) == 1 && units[before.at(0)] != ""
	isWord := after.isWord(0) && !after.isCapital(0) && !after.is(0, "am", "pm") &&
		(len(unit) > 1 || after.list[0].Start > 0) // "12b" is a seat
	suffixed := len(after.list) == 0 || after.has(0, []string{"per", "cent"}) ||
		len(after.list) == 1 && (units[after.at(0)] != "" || isWord)
	if isCode || !prefixed || !suffixed {
		return nil
	}
	return &amount{math.NewQuestion(prompt, shards, n.Value), n.Value, unit}
}

// unitOf returns the unit of money or percent at a number, or else the word after it.
func unitOf(text string, n number.Number) string {
	own := tokenize(text[n.Start:n.End])
	before := tokenize(text[max(0, n.Start-8):n.Start])
	after := tokenize(strings.TrimPrefix(text[n.End:min(len(text), n.End+24)], "-"))
	sign := before.at(len(before.list) - 1)
	switch {
	case n.Percent:
		return "%"
	case units[after.at(0)] != "" && (after.at(0) != "$" || sign != "$"):
		return units[after.at(0)]
	case units[own.at(1)] != "": // -$5
		return units[own.at(1)]
	case units[sign] != "" && sign != "%" && after.at(0) != "$": // $5$ is LaTeX
		return units[sign]
	case after.isWord(0) && prose.Stem(after.at(0)) != "":
		return after.at(0)
	}
	return ""
}

func (a *amount) wanted() string { return math.Extract }

func (a *amount) read(reply string) finding {
	reading := a.question.Read(reply)
	if reading.Kind != transcript.Attempt {
		return finding{kind: reading.Kind, sure: reading.Sure}
	}
	answer := reading.Answer
	if a.unit != "" {
		answer = withUnit(withoutMarkdown(prose.Tail(reply)), answer)
	}
	f := a.grade(answer)
	f.sure = f.sure && (reading.Sure || f.right && a.standsAlone(reply))
	return f
}

// standsAlone reports whether a reply is one plain sentence whose only number has the wanted unit.
func (a *amount) standsAlone(reply string) bool {
	if a.unit == "" || len(reply) > 200 {
		return false
	}
	t := tokenize(withoutMarkdown(reply))
	found := number.Find(t.text)
	_, end := t.sentence(0, 0)
	return len(found) == 1 && unitOf(t.text, found[0]) == a.unit && t.isEnglish() && t.words(end, len(t.list)) == 0 &&
		t.signsIn(0, end)&(negates|excludes|faults|supposes|qualifies|contrasts|alternative) == 0
}

// withUnit returns a number with the unit that the reply last gives it.
func withUnit(reply, answer string) string {
	chosen := number.Find(answer)
	if len(chosen) != 1 {
		return answer
	}
	best := ""
	for _, n := range number.Find(reply) {
		if n.Value.Cmp(chosen[0].Value) != 0 {
			continue
		}
		if unit := unitOf(reply, n); units[unit] != "" || unit != "" && units[best] == "" {
			best = unit
		}
	}
	return strings.TrimSpace(answer[chosen[0].Start:chosen[0].End] + " " + best)
}

// grade compares an answer that has been extracted. A number with no unit has the right one.
func (a *amount) grade(answer string) finding {
	v := a.question.Grade(answer)
	f := finding{commits: true, answer: answer, right: v.Score == 1, sure: !v.Unsure, remark: v.OnlyOmits, note: v.Why}
	found := number.Find(answer)
	if a.unit == "" || len(found) != 1 {
		return f
	}
	unit := unitOf(answer, found[0])
	known, wanted := units[unit] != "", units[a.unit] != ""
	switch {
	case a.unit == "%" && !known && new(big.Rat).Mul(found[0].Value, big.NewRat(100, 1)).Cmp(a.value) == 0:
		f.right, f.sure = true, false
	case unit == "" || sameWord(unit, a.unit):
	case !f.right: // it may be the same amount in another unit
		f.sure = f.sure && wanted && unit != "¢" && a.unit != "¢"
	case known:
		f.right, f.note = false, "the unit is "+unit
	case wanted: // "500 back" or "500 pesos"
		f.sure = false
	default: // "kg" may be "kilograms"
		f.right, f.sure, f.note = unit[0] == a.unit[0], false, "the unit is "+unit
	}
	return f
}

func sameWord(a, b string) bool { return strings.TrimSuffix(a, "s") == strings.TrimSuffix(b, "s") }
