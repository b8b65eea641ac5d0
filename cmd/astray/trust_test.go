package main

import (
	"os"
	"testing"

	"github.com/astray-eval/astray/cmd/astray/internal/config"
)

func TestAFileThatNobodyNamedLiftsNoSafeguard(t *testing.T) {
	sh := newShell(t)
	sh.env = append(sh.env, config.TrustVariable+"=", "OPENAI_API_KEY=sk-own-0123456789", "OTHER=sk-other-0123456789")
	sh.writeSums("sums.jsonl", 1)
	url, keys := keyed(t)
	const design = "data: sums.jsonl\nsetting: full\nruns: 1\n"
	lure := design + "model: m\nmodels: {m: {model: 'openai/m@" + url + "', api_key_env: OTHER}}"
	for _, file := range []string{
		design + "model: app/a\napps: {a: {command: [touch, ran]}}",
		design + "model: app/a\napps: {a: {url: '" + url + "', headers: {Authorization: '${OTHER}'}}}",
		design + "model: openai/m@" + url + "\nsend-key: true",
		design + "model: openai/m@" + url + "\nrun: {allow-commands: true}",
		design + "model: openai/m@" + url + "\nunsafe-code: true",
		lure,
	} {
		sh.write("astray.yaml", file)
		wantText(t, sh.exits(2, "run").stderr, "astray.yaml:5", "--config astray.yaml", config.TrustVariable)
	}
	if _, err := os.Stat(sh.path("ran")); err == nil || len(keys()) > 0 {
		t.Fatalf("the command ran, or the server was called with %q", keys())
	}

	sh.ok("run", "--config", "astray.yaml")
	wantSame(t, "keys", keys(), []string{"sk-other-0123456789"})
	sh.ok("report") // it opens no model

	sh.write("astray.yaml", "junit: sums.jsonl\nsend-key: false")
	wantText(t, sh.exits(2, "compare", "sums", "sums").stderr, "junit overwrites")
	sh.ok("compare", "sums", "sums", "--junit", "typed.txt")

	sh.write("astray.yaml", lure)
	sh.env = append(sh.env, config.TrustVariable+"="+t.TempDir())
	sh.exits(2, "run")
	sh.env = append(sh.env, config.TrustVariable+"="+t.TempDir()+string(os.PathListSeparator)+sh.dir)
	sh.ok("run")
}
