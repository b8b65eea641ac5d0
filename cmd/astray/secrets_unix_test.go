//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestNoSecretOfTheEnvironmentIsStoredOrShown(t *testing.T) {
	const (
		secret = "Zq81xW" // a part of each
		echo   = `$OPENAI_API_KEY $GEMINI_API_KEY $GATEWAY $HF_TOKEN $DATABASE_URL`
		// It answers only if it has its key.
		answer = `while read -r line; do test "$OPENAI_API_KEY" = sk-a1` + secret + ` || exit 9; echo '{"reply": "`
		fail   = `while read -r line; do echo '{"error": {"code": 413, "message": "`
		plain  = answer + `Ask us anything"}'; done`
	)
	for name, c := range map[string]struct {
		app, checker string
		code         int
	}{
		"in a reply":          {answer + `Ask us anything: '"` + echo + `"'"}'; done`, "exit 0", 0},
		"in an error":         {fail + `'"` + echo + `"'"}}'; done`, "exit 0", 1},
		"in a log":            {`echo "` + echo + ` $ODD" >&2; exit 1`, "exit 0", 1},
		"in stray output":     {`echo "` + echo + ` $ODD"; cat`, "exit 0", 1},
		"in a check's note":   {plain, `cat; echo "` + echo + ` $ODD"; exit 1`, 0},
		"where a note is cut": {plain, `cat; printf "$ODD $GATEWAY%292s" .; exit 1`, 0},
		"in a check's crash":  {plain, `echo "KeyError: ` + echo + `" >&2; exit 1`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			sh := newShell(t)
			sh.env = append(sh.env, "OPENAI_API_KEY=sk-a1"+secret, "GEMINI_API_KEY=b2"+secret, "GATEWAY=c3"+secret,
				"HF_TOKEN=d4"+secret, "DATABASE_URL=postgres://me:e5"+secret+"@db/shop", "ODD=f6"+secret,
				"ANTHROPIC_API_KEY=anything")
			sh.write("app.sh", c.app)
			sh.write("check.sh", c.checker)
			sh.write("tasks.jsonl", `{"task_id": "motto", "question": "What is the motto?",`+
				` "shards": ["What is", "the motto?"],`+
				` "checks": [{"contains": "us anything"}, {"command": ["sh", "check.sh"]}]}`)
			sh.write("astray.yaml", "models:\n  other: {model: openai/m, api_key_env: GATEWAY}\n"+
				"apps:\n  bot: {command: [sh, app.sh]}\n")
			out := sh.exits(c.code, "run", "--model", "app/bot", "--data", "tasks.jsonl", "--setting", "full",
				"--runs", "1", "--allow-commands")
			all := out.stdout + out.stderr
			if c.code == 0 {
				all += sh.ok("export", "--format", "lic").stdout + sh.ok("report", "--format", "html").stdout
				wantText(t, all, "Ask us anything")
			}
			if c.code != 2 {
				all += string(sh.storeBytes())
			}
			if strings.Contains(all, secret) || !strings.Contains(all, "dacted]") {
				t.Errorf("a secret shows, or no mark does:\n%s%s", out.stdout, out.stderr)
			}
		})
	}
}
