package secret

import (
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// fewWords matches up to three words, none of them in mixed case.
var fewWords = lazyre.New(`^(?:[A-Za-z][a-z]{0,11}|[A-Z]{1,12})(?:[-_ ](?:[A-Za-z][a-z]{0,11}|[A-Z]{1,12})){0,2}$`)

// IsStandIn reports whether a key is what people type for a server that wants
// none, such as "anything", "ollama-local" or "12345678". A reply may hold that
// by chance, and no provider issues such a key.
func IsStandIn(key string) bool {
	const shortest, longest = 7, 20
	if len(key) < shortest {
		return true
	}
	return len(key) <= longest && !strings.HasPrefix(key, "sk-") &&
		(fewWords().MatchString(key) || strings.Contains("01234567890", key) || strings.Trim(key, key[:1]) == "")
}
