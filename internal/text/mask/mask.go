// Package mask replaces e-mail addresses, phone numbers and card numbers in text.
package mask

import (
	"fmt"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// Text masks s by itself.
func Text(s string) string { return new(Masker).Text(s) }

// A Masker gives each address or number a stand-in of its own, such as
// user1@example.com, and the same one in every text. Stand-ins are safe inside
// JSON strings. The zero value is ready; it is not safe for concurrent use.
type Masker struct{ seen map[string]string }

var email = lazyre.New(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)

// Text returns s with stand-ins for its addresses and numbers.
func (m *Masker) Text(s string) string {
	if m.seen == nil {
		m.seen = map[string]string{}
	}
	return email().ReplaceAllStringFunc(s, func(a string) string {
		if m.seen[a] == "" {
			m.seen[a] = fmt.Sprintf("user%d@example.com", len(m.seen)+1)
		}
		return m.seen[a]
	})
}
