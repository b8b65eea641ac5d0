package tool

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestAServerThatRefusesToStartShowsNoSecret(t *testing.T) {
	t.Setenv("BANK_API_KEY", "q7Zx81LmBank")
	const refuses = `while read -r request; do
		id=$(echo "$request" | sed 's/.*"id":\([0-9]*\).*/\1/')
		printf '{"jsonrpc":"2.0","id":%s,"error":{"code":1,"message":"bad key %s"}}\n' "$id" "$BANK_API_KEY"
	done`
	_, err := startServer(t.Context(), []string{testkit.Program(t, "sh"), "-c", refuses})
	if err == nil || !strings.Contains(err.Error(), "bad key [redacted]") {
		t.Errorf("got %v", err)
	}
}
