package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/model/price"
)

// commands returns a tree with the awkward parts of astray's own.
func commands() *cobra.Command {
	root, run, proxy := &cobra.Command{Use: "astray"}, &cobra.Command{Use: "run"}, &cobra.Command{Use: "proxy"}
	data, generate := &cobra.Command{Use: "data"}, &cobra.Command{Use: "generate"}
	root.PersistentFlags().String("store", "astray.db", "")
	root.PersistentFlags().String("config", "", "")
	run.Flags().StringArray("model", nil, "")
	run.Flags().StringArray("data", nil, "")
	run.Flags().StringSlice("setting", []string{"full"}, "")
	run.Flags().Int("runs", 10, "")
	run.Flags().Int("max-tokens", 10, "")
	run.Flags().Float64("temperature", 1, "")
	run.Flags().Bool("dry-run", false, "")
	proxy.Flags().String("model", "", "")
	generate.Flags().Int("count", 1, "")
	data.AddCommand(generate)
	root.AddCommand(run, proxy, data)
	return root
}

// apply returns the flags that are set once text is applied to a command line.
func apply(t *testing.T, text, line string) (f File, set string, err error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(DefaultPath, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	root := commands()
	cmd, args, err := root.Find(strings.Fields(line))
	if err != nil || cmd.ParseFlags(args) != nil {
		t.Fatal("bad command line", line)
	}
	if f, err = Read(DefaultPath, root); err == nil {
		err = f.Apply(cmd)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) { set += fmt.Sprintf("%s=%s ", flag.Name, flag.Value) })
	return f, strings.TrimSpace(set), err
}

func TestSetsFlags(t *testing.T) {
	for _, c := range []struct{ text, line, want string }{
		{"", "run", ""},
		{"# nothing\n---\n", "run", ""},
		{"\uFEFFruns: 3\r\nstore: a.db\r\ndry-run: true\r\ntemperature: 0\r\ncount: 2\r\n", "run", "dry-run=true runs=3 store=a.db temperature=0"},
		{"model: [a, b]\nsetting: concat,sharded\ndata: demo", "run", "data=[demo] model=[a,b] setting=[concat,sharded]"},
		{"model: [a, b]\nruns: 3", "run --model c --runs 10", "model=[c] runs=10"},
		{"proxy: {model: p, store: b.db}\nmodel: [a, b]\nstore: a.db", "proxy", "model=p store=b.db"},
		{"proxy: {model: p}", "run", ""},
		{"data: {generate: {count: 3}, count: 2}\ncount: 1", "data generate", "count=3"},
		{"proxy: &both {model: m}\nrun: {<<: *both, runs: 2}", "run", "model=[m] runs=2"},
	} {
		if _, got, err := apply(t, c.text, c.line); got != c.want || err != nil {
			t.Errorf("%q, %s: got %q, %v; want %q", c.text, c.line, got, err, c.want)
		}
	}
}

func TestReadsNamedThings(t *testing.T) {
	got, _, err := apply(t, `
models:
  short: openai/a
  long: &long {model: openai/b, timeout: 90s, extra: {since: 2026-01-31}}
  longer: {<<: *long, timeout: 2m}
apps:
  bot: {command: [bot, --port, 80]}
prices:
  long: {input: 0, output: 1.5}
`, "run")
	extra := map[string]any{"since": "2026-01-31"}
	want := []any{
		map[string]model.ModelConfig{
			"short":  {Model: "openai/a"},
			"long":   {Model: "openai/b", Timeout: 90 * time.Second, Extra: extra},
			"longer": {Model: "openai/b", Timeout: 2 * time.Minute, Extra: extra},
		},
		map[string]app.Config{"bot": {Command: []string{"bot", "--port", "80"}}},
		map[string]price.Price{"long": {Output: 1.5}},
	}
	if diff := cmp.Diff(want, []any{got.Models, got.Apps, got.Prices}); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestErrorsSayWhereAndWhat(t *testing.T) {
	laughs := "models:\n m:\n  extra:\n   a: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("   a%d: &a%d [*a%d, *a%[3]d]\n", i, i+1, i)
	}
	for text, want := range map[string]string{
		"runs: 1\nmodle: a":                       `:2: unknown key "modle"; did you mean "model"`, //nolint:misspell // the slip under test
		"max_tokens: 1":                           `:1: .* did you mean "max-tokens"`,
		"config: other.yaml":                      `:1: unknown key "config"`,
		"run:\n  count: 1":                        `:2: unknown key "count"; the nearest`,
		"models:\n  a:\n    reasoning-effort: x":  `:3: .* did you mean "reasoning_effort"`,
		"apps:\n  a:\n    url: x\n    statful: 1": `:4: .* did you mean "stateful"`,
		"prices:\n  a:\n    long: {inptu: 1}":     `:3: .* did you mean "input"`,
		"runs: many":                              `:1: runs must be a whole number`,
		"runs:":                                   `:1: runs needs a value`,
		"model: [[a]]":                            `:1: model needs a value`,
		"runs: [1, 2]":                            `:1: astray run takes one --runs`,
		"runs: 1\nruns: 2":                        `:2: "runs" is given twice`,
		"runs: 1\n---\nruns: 2":                   `:2: a second document`,
		"runs: 1\nmodel: a: b":                    `:2: not valid YAML`,
		"- runs":                                  `:1: the file must hold lines`,
		"models: [a, b]":                          `:1: .* under "model"`,
		"models:\n  a: {timeout: 90}":             `:2: timeout must be a duration`,
		"models:\n  a: {context_size: 1.5}":       `:2: context_size must be a whole number`,
		"apps:\n  a: {command: bot --fast}":       `:2: command must be a list`,
		"apps:\n  a:\n    body: {m: {{message}}}": `:3: .* in quotes`,
		"apps:\n  a: {reply: text}":               `:2: app a: give it either`,
		"prices:\n  a: {input: 1}":                `:2: .* both input and output`,
		"prices:\n  a: {input: -1, output: 1}":    `:2: .* 0 or more`,
		"prices:\n  a: {input: $1, output: 1}":    `:2: input must be a number`,
		"models: {m: {extra: {a: &a [*a]}}}":      `:1: `,
		"run: &a {<<: *a}":                        `:1: `,
		"models:\n  a: {extra: {k: 1, k: 2}}":     `:2: "k" is given twice`,
		"a: &a [*a]":                              `:1: `,
		laughs:                                    `:\d+: .* excessive aliasing`,
		strings.Repeat("[", 100_000):              `:`,
		strings.Repeat("#", maxBytes+1):           `: .* at most 1 MiB`,
	} {
		if _, _, err := apply(t, text, "run"); err == nil || !regexp.MustCompile("^astray.yaml"+want).MatchString(err.Error()) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}
