package secret

import (
	"cmp"
	"slices"
	"testing"
)

func TestWhatInTheEnvironmentIsASecret(t *testing.T) {
	const line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
	for _, c := range []struct {
		name, value, shown string // shown is the value, if empty
		likely, possible   bool
	}{
		{"MISTRAL_API_KEY", "q7Zx81Lm\n", "q7Zx81Lm", true, true},
		{"OPENAI_API_KEY_2", "q7Zx81Lm", "", true, true},
		{"PGPASSWORD", "letmein", "", true, true},
		{"AWS_SECRET_ACCESS_KEY", "/q7Zx81Lm/q7Zx81Lm", "", true, true},
		{"SECRET_KEY_BASE", "0f3a9c0f3a9c0f3a9c", "", true, true},
		{"WORK", "sk-proj-q7Zx81Lmq7Zx81Lm", "", true, true},
		{"DATABASE_URL", "postgres://me:q7Zx81Lm@db/shop", "q7Zx81Lm", true, true},
		{"AUTHORIZATION", "Bearer " + line, line, true, true},
		{"PRIVATE_KEY", "-----BEGIN-----\n" + line + "\n-----END-----", line, true, true},
		{"GATEWAY", "q7Zx81Lm", "", false, true},
		{"SECRET_CODE", "STAFF50", "", false, true},
		{"MAX_TOKEN", "1000000", "", false, true},
		{"TOKEN_URL", "https://login.example/token", "", false, true},
		{"GIT_AUTHOR_NAME", "Noor Haddad", "", false, false},
		{"USE_AUTH", "true", "", false, false},
		{"GOOGLE_APPLICATION_CREDENTIALS", t.TempDir(), "", false, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv(c.name, c.value)
			has := func(secrets []string) bool { return slices.Contains(secrets, cmp.Or(c.shown, c.value)) }
			if likely, possible := has(Likely()), has(Possible()); likely != c.likely || possible != c.possible {
				t.Errorf("likely %v, possible %v", likely, possible)
			}
		})
	}
}
