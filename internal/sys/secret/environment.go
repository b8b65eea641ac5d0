package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

const secretWords = `(?:KEYS?|TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE|AUTHORIZATION|` +
	`(?:^|_)(?:PASS|PAT|AUTH)|_PWD)`

var (
	namesSecret    = lazyre.New(`(?i)` + secretWords + `_?\d*$`) // OPENAI_API_KEY, PGPASSWORD
	mentionsSecret = lazyre.New(`(?i)` + secretWords + `_`)      // SECRET_KEY_BASE, but also TOKEN_URL
	issuedKey      = lazyre.New(`^(?:sk-|sk_|hf_|gsk_|xai-|AIza|gh[a-z]_|github_pat_|glpat-|xox[a-z]-|eyJ)\S{12,}$`)
	longWord       = lazyre.New(`^[\w+/=.-]{16,}$`)
	urlPassword    = lazyre.New(`://[^/\s:@]*:([^/\s@]+)@`)
	plainSetting   = lazyre.New(`(?i)^(?:true|false|none|[\d.]{0,11})$`)
)

// Likely returns what in the environment is a secret by its variable's name or
// by its form. Some may be stand-ins.
func Likely() []string {
	var secrets []string
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		for _, m := range urlPassword().FindAllStringSubmatch(value, -1) {
			secrets = append(secrets, m[1])
		}
		isSecret := issuedKey().MatchString(value) ||
			namesSecret().MatchString(name) && !plainSetting().MatchString(value) ||
			mentionsSecret().MatchString(name) && longWord().MatchString(value)
		if isSecret && !isPath(value) {
			secrets = append(secrets, withParts(value)...)
		}
	}
	return secrets
}

// Possible returns [Likely], and every other value in the environment that
// could be a key. It is for the log of a program that inherited them all,
// where to remove too much changes no score.
func Possible() []string {
	secrets := Likely()
	for _, entry := range os.Environ() {
		_, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); !IsStandIn(value) && !isPath(value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// withParts returns a secret and its long words, which may be shown alone: the
// token after "Bearer", a key of a list, or a line of a private key.
func withParts(secret string) []string {
	words := strings.FieldsFunc(secret, func(r rune) bool { return strings.ContainsRune(" \t\r\n,;\"'", r) })
	return append(slices.DeleteFunc(words, func(w string) bool { return !longWord().MatchString(w) }), secret)
}

// isPath reports whether value names a file or folder. A key in base 64 may begin with a slash too.
func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}
