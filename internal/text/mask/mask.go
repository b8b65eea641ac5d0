// Package mask replaces e-mail addresses, phone numbers and card numbers in
// text. It goes by their shape and the words before them, so it misses some, and
// it leaves names and postal addresses alone.
package mask

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// Text masks s by itself.
func Text(s string) string { return new(Masker).Text(s) }

// A Masker gives each address or number a stand-in of its own, and the same one
// in every text: user1@example.com, +1-201-555-0101 or 4000-0000-0000-0010.
// Stand-ins look real so that a model treats them as it did the originals. They
// are safe inside JSON strings. What the words before a number tell about it
// holds for later texts too.
//
// The zero value is ready. It is not safe for concurrent use.
type Masker struct {
	standIns map[string]string // by address in lower case, or by digits
	spared   map[string]bool   // numbers that were called something else, such as an order
	counts   [3]int            // by kind
}

type kind int

const (
	email kind = iota
	phone
	card
	other      // such as an order's number
	unlabelled // no word before the number tells
)

// Text returns s with stand-ins for its addresses and numbers.
func (m *Masker) Text(s string) string {
	if m.standIns == nil {
		m.standIns, m.spared = map[string]string{}, map[string]bool{}
	}
	signs := []string{"@", "＠", "%40", "at]", "at)"}
	if slices.ContainsFunc(signs, func(at string) bool { return strings.Contains(s, at) }) {
		s = m.maskAddresses(s)
	}
	return m.maskNumbers(s)
}

func (m *Masker) standIn(k kind, key string) string {
	if known, ok := m.standIns[key]; ok {
		return known
	}
	m.counts[k]++
	var text string
	switch n := m.counts[k]; k {
	case email:
		text = fmt.Sprintf("user%d@example.com", n)
	case phone: // 555-0100 to 555-0199 are kept for fiction, in every area
		text = fmt.Sprintf("+1-%d-555-01%02d", 201+n/100, n%100)
	default:
		digits := fmt.Sprintf("4%014d", n)
		digits += fmt.Sprint((10 - luhnSum(digits+"0")%10) % 10)
		text = digits[:4] + "-" + digits[4:8] + "-" + digits[8:12] + "-" + digits[12:]
	}
	m.standIns[key] = text
	return text
}

var (
	address = lazyre.New(`(\\[nrt])?` + // an escape in JSON is no part of it
		`([\pL\pN_][\pL\pN\pM_.+'’-]*)(?:@|＠|%40| ?[\[(]at[\])] ?)` +
		`((?:[\pL\pN-]+(?:\.| ?[\[(]dot[\])] ?))+(?:[a-zA-Z]{2,}|\p{Cyrillic}{2,}))`)
	spelledDot = lazyre.New(` ?[\[(]dot[\])] ?`)
	imageName  = lazyre.New(`^\dx\.(png|jpe?g|webp|gif|svg)$`) // logo@2x.png
	// unspaced matches up to the last character of a script that puts no space before an address.
	unspaced = lazyre.New(`^.*[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]\b`)
)

func (m *Masker) maskAddresses(s string) string {
	return address().ReplaceAllStringFunc(s, func(match string) string {
		parts := address().FindStringSubmatch(match)
		escape, name, domain := parts[1], parts[2], spelledDot().ReplaceAllString(parts[3], ".")
		if imageName().MatchString(domain) {
			return match
		}
		prose := unspaced().FindString(name)
		return escape + prose + m.standIn(email, strings.ToLower(name[len(prose):]+"@"+domain))
	})
}
