package price

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// unpriced gives the reason why the models that match each pattern have no price.
var unpriced = map[string]string{
	`audio|image|tts|transcribe|banana|lyria|omni|robotics`: "billed for sound, pictures or video",
	`gemma-`: "open weights, with no list price",
	`claude-mythos-5(-1)?$|gpt-daybreak-|-customtools$`: "genai-prices has none under that name",
}

// currentModels returns the constants of some types in a file of an SDK, but for the deprecated ones.
func currentModels(t *testing.T, module, file string, types ...string) (names []string) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		t.Fatalf("finding %s: %v", module, err)
	}
	path := filepath.Join(strings.TrimSpace(string(dir)), file)
	source, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(source) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || len(spec.Values) != 1 || strings.Contains(spec.Doc.Text(), "Deprecated:") {
			continue
		}
		kind, named := spec.Type.(*ast.Ident)
		if value, ok := spec.Values[0].(*ast.BasicLit); ok && named && slices.Contains(types, kind.Name) {
			names = append(names, strings.Trim(value.Value, `"`))
		}
	}
	if len(names) < 10 {
		t.Fatalf("%s names only %q: have its models moved?", path, names)
	}
	return names
}

// sdkModels returns the current models of each provider.
func sdkModels(t *testing.T) map[string][]string {
	return map[string][]string{
		"anthropic": currentModels(t, "github.com/anthropics/anthropic-sdk-go/v2", "message.go", "Model"),
		"google":    currentModels(t, "google.golang.org/genai", "interactions/models/interactions/model.go", "Model"),
		"openai":    currentModels(t, "github.com/openai/openai-go/v3", "shared/shared.go", "ChatModel", "ResponsesModel"),
	}
}

func TestExamplesNameCurrentModels(t *testing.T) {
	current, found := sdkModels(t), 0
	named := regexp.MustCompile(`\b(openai|anthropic|google)/((?:gpt|claude|gemini)-[\w.-]*\w)`)
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "cmd/astray/*.go", "cmd/astray/internal/config/*.yaml"} {
		files, _ := filepath.Glob(filepath.Join("../../..", pattern)) // the pattern is valid
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range named.FindAllStringSubmatch(string(text), -1) {
				if found++; !strings.HasSuffix(file, "_test.go") && !slices.Contains(current[m[1]], m[2]) {
					t.Errorf("%s names %s, which its SDK lacks or deprecates", file, m[0])
				}
			}
		}
	}
	if found == 0 {
		t.Error("no example was found")
	}
}

func TestCurrentModelsOfTheSDKsHaveAPriceOrAReason(t *testing.T) {
	explained := make(map[string]bool)
	for provider, names := range sdkModels(t) {
		for _, name := range names {
			_, priced := Lookup(provider + "/" + name)
			reason := ""
			for pattern, why := range unpriced {
				if regexp.MustCompile(pattern).MatchString(name) {
					reason, explained[pattern] = why, true
				}
			}
			if priced == (reason != "") {
				t.Errorf("%s: priced: %v, reason: %q; run scripts/prices.py, or mend unpriced", name, priced, reason)
			}
		}
	}
	if len(explained) < len(unpriced) {
		t.Errorf("only these reasons still apply: %v", explained)
	}
}

func TestListedPricesMakeSense(t *testing.T) {
	for name, p := range table {
		if p.Check() != nil || p.Input == 0 || p.Output < p.Input || p.CachedInput > p.Input ||
			p.Long != nil && p.Long.Input < p.Input {
			t.Errorf("%s: %+v", name, p)
		}
	}
}
