package mask

import (
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	// run matches groups of digits, with what people put between them.
	run   = lazyre.New(`\(?[+＋]?\(?\p{Nd}+(?:(?:\) ?-?| ?\(| ?[\p{Pd}/] ?|[.\p{Zs}])\p{Nd}+)*`)
	group = lazyre.New(`\p{Nd}+`)

	// These match the text around a number.
	joinedBefore = lazyre.New(`(?:[A-Za-z][_/-]?|[#$€£¥₹^]|[=×] ?|\d[*.]?|\d [*+] )$`)
	joinedAfter  = lazyre.New(`^(?:[A-Za-wyz%]|x\D|[.:]\d|[_-][A-Za-z]| ?(?:[€=]|[*×+] ?\d|USD|EUR|dollars|euros))`)
	label        = lazyre.New(`(?i)(phone|\btel\b|t[eé]l[eé][fp]|mobil|\bcell|\bcall\b|\bring\b|\bfax|whatsapp|\bsms|` +
		`\btext me|\breach|\bcontact|\bdial|\bhandy|\bmy number|电话|手机|電話|전화|телефон)|` +
		`(card|visa|amex|\bcc\b|karte|carte|tarjeta|卡)|` +
		`(order|invoice|ticket|track|serial|\bref\b|reference|booking|reservation|confirmation|account|\bcase\b|` +
		`isbn|imei|\bsku|\bid\b|_id\b|total|amount|price|\bsum\b|timestamp|created|answer|result|equals)`)
	// afterLabel is all that may stand between a word such as "order" and its number.
	afterLabel = lazyre.New(`(?i)^[a-z]{0,5}(?:\W|_|number|no|nr|id|code|is|was)*$`)

	// These match a whole number.
	international = lazyre.New(`^(?:\(?\+|00[1-9]\d{0,2}[ -])`)
	national      = lazyre.New(`^(?:` +
		`(?:1[ .-]?)?(?:\(\d{3}\) ?-?|\d{3}[ .-])\d{3}[ .-]\d{4}|1?[2-9]\d\d[2-9]\d{6}|` + // North America
		`\(\d{2,5}\) ?\d{3,5}[ -]?\d{3,4}|` + // an area code in brackets
		`\(?0[1-9]\d{0,3}(?:(?:\) ?| ?[/-] ?|[ .])\d{2,8}){1,4}|0[1-9]\d{8,9}|` + // a trunk prefix, as in most of Europe
		`1[3-9]\d[ -]\d{4}[ -]\d{4}|[6-9]\d{4} \d{5}|8 ?\(\d{3}\) ?\d{3}-\d\d-\d\d` + // China, India, Russia
		`)$`)
	// A date, a decimal or a ZIP code.
	lookalike = lazyre.New(`^(?:(?:19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](?:19|20)?\d\d)(?: |$)|` +
		`^\+?\d+\.\d+$|^\d{5}-\d{4}$`)
	cardGroups = lazyre.New(`^(?:\d{13,19}|\d{4}(?:[ .-]+\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{4,5})$`)
)

// maxGroups is the most groups of digits in one number: +33 (0)1 23 45 67 89.
const maxGroups = 7

func (m *Masker) maskNumbers(s string) string {
	var out strings.Builder
	copied := 0
	for _, at := range run().FindAllStringIndex(s, -1) {
		if at[1]-at[0] < 7 {
			continue
		}
		for start := at[0]; start < at[1]; {
			end, standIn := m.firstNumber(s, start, at[1])
			if standIn == "" {
				// A number with dashes may follow another: "5512 415-555-2671".
				_, next, _ := strings.Cut(s[start:at[1]], " ")
				if !strings.ContainsAny(next[:min(len(next), 5)], "-(") {
					break
				}
				start = at[1] - len(next)
				continue
			}
			if s[start] == '(' && !strings.Contains(s[start:end], ")") {
				start++
			}
			out.WriteString(s[copied:start] + standIn)
			copied, start = end, at[1]-len(strings.TrimLeft(s[end:at[1]], " /-"))
		}
	}
	return out.String() + s[copied:]
}

// firstNumber finds a phone or card number at the start of the run s[start:limit].
// A run may go on with another number, or with a card's date of expiry.
func (m *Masker) firstNumber(s string, start, limit int) (end int, standIn string) {
	before := s[max(0, start-48):start]
	// An escape in JSON is no letter.
	for _, escape := range []string{`\n`, `\t`, `\r`} {
		if rest, ok := strings.CutSuffix(before, escape); ok {
			before = rest + "\n"
		}
	}
	said := labelOf(before)
	announced := (said == phone || said == card) && strings.ContainsAny(before[len(before)-1:], "#=/") // phone=…
	if !announced && joinedBefore().MatchString(before) {
		return 0, ""
	}
	groups := group().FindAllStringIndex(s[start:min(limit, start+128)], maxGroups)
	for i := len(groups) - 1; i >= 0; i-- {
		end = start + groups[i][1]
		if end < limit && s[end] != ' ' && s[end] != '/' || joinedAfter().MatchString(s[end:min(len(s), end+12)]) {
			continue
		}
		text, digits := normalized(s[start:end])
		k, key := kindOf(text, digits, said, end == limit), digits
		if k != card && len(digits) <= 13 {
			key = digits[max(0, len(digits)-9):] // the same with a country code and without
		}
		if _, known := m.standIns[key]; !known && (k == other || said == unlabelled && m.spared[text]) {
			if said == other && end == limit {
				m.spared[text] = true
			}
			continue
		}
		standIn = m.standIn(k, key)
		if text == digits && strings.HasSuffix(strings.TrimRight(before, " "), `":`) {
			standIn = strings.NewReplacer("+", "", "-", "").Replace(standIn) // a number in JSON stays one
		}
		return end, standIn
	}
	return 0, ""
}

// labelOf returns what the nearest telling word calls the number that follows.
func labelOf(before string) kind {
	all := label().FindAllStringSubmatchIndex(before, -1)
	if len(all) == 0 {
		return unlabelled
	}
	last := all[len(all)-1]
	switch between := before[last[1]:]; {
	case strings.ContainsAny(between, "0123456789") || strings.Contains(between, ". ") && len(between) > 4:
		return unlabelled
	case last[2] >= 0:
		return phone
	case last[4] >= 0:
		return card
	case !afterLabel().MatchString(between):
		return unlabelled
	}
	return other
}

// kindOf tells what a number is by its shape and its label. It is whole if no more digits follow.
func kindOf(text, digits string, label kind, whole bool) kind {
	if strings.HasPrefix(text, "(") && !strings.Contains(text, ")") {
		text = text[1:]
	}
	n := len(digits)
	if cardGroups().MatchString(text) {
		// People mistype cards, so groups of four need no right check digit.
		grouped, checks := text != digits && '3' <= text[0] && text[0] <= '6', n >= 14 && luhnSum(digits)%10 == 0
		checks = checks && (strings.Contains("3456", text[:1]) || "22" <= text[:2] && text[:2] <= "27")
		if n == 19 && text != digits && !checks {
			return other // its last group is the security code
		}
		if label == card || grouped && checks || label != other && (grouped || checks) {
			return card
		}
	}
	switch {
	case lookalike().MatchString(text):
		return other
	case international().MatchString(text) && 8 <= n && n <= 15,
		label != other && national().MatchString(text) && 9 <= n && n <= 12,
		label == phone && whole && 7 <= n && n <= 13:
		return phone
	}
	return other
}

// normalized returns a number with ASCII's digits, spaces and dashes, and its digits alone.
func normalized(number string) (text, digits string) {
	text = strings.Map(func(r rune) rune {
		switch {
		case r < 0x80:
			return r
		case r == '＋':
			return '+'
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsDigit(r):
			zero := r
			for unicode.IsDigit(zero-1) && r-zero < 9 {
				zero--
			}
			return '0' + r - zero
		}
		return '-'
	}, number)
	return text, strings.Join(group().FindAllString(text, -1), "")
}

// luhnSum is a multiple of 10 for a card's number.
func luhnSum(digits string) (sum int) {
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = 2*d%10 + 2*d/10
		}
		sum += d
	}
	return sum
}
