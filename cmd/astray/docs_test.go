//go:build unix

package main

import (
	"cmp"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

var (
	// A fenced block's groups are its language, the file that it shows if any, and its text.
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)(?: title=\"(.*?)\")?\n(.*?)^```")
	codeSpan    = regexp.MustCompile("`([^`]*)`")
)

// readPages returns the Markdown files that match the patterns, by their path in the repository.
func readPages(t *testing.T, patterns ...string) map[string]string {
	root, pages := os.DirFS(testkit.Root(t)), make(map[string]string)
	for _, pattern := range patterns {
		names, err := fs.Glob(root, pattern)
		if len(names) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, name := range names {
			text, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(text)
		}
	}
	return pages
}

func allPages(t *testing.T) map[string]string {
	return readPages(t, "*.md", "docs/*.md", "docs/guides/*.md")
}

func TestDocsLinkToWhatExists(t *testing.T) {
	t.Parallel()
	link := regexp.MustCompile(`\]\(([^):]*)\)`) // with no colon, so not to the web
	pages := allPages(t)
	for name, text := range pages {
		prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(text, ""), "")
		for _, m := range link.FindAllStringSubmatch(prose, -1) {
			file, anchor, _ := strings.Cut(m[1], "#")
			target := path.Join(path.Dir(name), cmp.Or(file, path.Base(name)))
			if _, err := os.Stat(filepath.Join(testkit.Root(t), target)); err != nil {
				t.Errorf("%s links to %s: %v", name, m[1], err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s, which has no such heading", name, m[1])
			}
		}
		if name != "README.md" && !strings.Contains(pages["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(fencedBlock.ReplaceAllString(page, "")) {
		if strings.HasPrefix(line, "#") {
			heading := strings.TrimSpace(punctuation.ReplaceAllString(line, ""))
			names = append(names, strings.ReplaceAll(strings.ToLower(heading), " ", "-"))
		}
	}
	return names
}

func TestDocsNameCommandsAndFlagsThatExist(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile(`(?m)(?:^|^\$ |\| |\$\(|bin/)astray ([^|>#&)\n]*)`)
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	for name, text := range allPages(t) {
		var code []string
		for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
			code = append(code, strings.ReplaceAll(block[3], "\\\n", " "))
		}
		for _, span := range codeSpan.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
			code = append(code, span[1])
		}
		for _, m := range command.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
			cmd, args, err := root.Find(strings.Fields(m[1]))
			if err != nil || cmd.HasSubCommands() && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
				t.Errorf("%s: astray %s: no such command", name, m[1])
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, arg := range args {
				arg, _, _ = strings.Cut(arg, "=")
				if flag, ok := strings.CutPrefix(arg, "--"); ok && cmd.Flag(flag) == nil {
					t.Errorf("%s: astray %s: no flag %s", name, m[1], arg)
				}
			}
		}
	}
}

// TestGuidesWork follows each guide, and each path of the README, in an empty folder.
func TestGuidesWork(t *testing.T) {
	t.Parallel()
	guides := readPages(t, "docs/guides/*.md")
	for _, section := range strings.Split(readPages(t, "README.md")["README.md"], "\n### ")[1:] {
		reader, _, _ := strings.Cut(section, ":")
		guides["README.md/"+reader] = section
	}
	for name, text := range guides {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if path.Base(name) == "your-agent.md" {
				followAgentGuide(t, text)
				return
			}
			follow(newShell(t), text, testkit.NewServer(t, guideModel))
		})
	}
}

// guideModel is right about the prompts of the guides, and about nothing else.
func guideModel(c testkit.Call) testkit.Answer {
	if strings.Contains(c.Heard(), "mug") {
		return testkit.Answer{Text: "The answer is 12."}
	}
	return testkit.Answer{Text: "Order 5512 will be refunded after the engineer's visit on Tuesday."}
}

// follow writes the files that a page shows, and wants each of its astray commands to
// succeed, but for those that serve until Ctrl-C. The model stands in for OpenAI's.
func follow(sh *shell, page string, model *testkit.Server) {
	t := sh.t
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"answer": {"text": "The answer is 12.", "finish": "stop"}}`)) // the client may have gone
	}))
	defer app.Close()
	sh.env = append(sh.env, "OPENAI_BASE_URL="+model.URL, "OPENAI_API_KEY=none")
	serves := regexp.MustCompile(`^astray (view|proxy|env|worker)\b`)
	otherModel := regexp.MustCompile(`model (anthropic|google|azure|ollama|local)/|@`)

	ran := 0
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		language, file, text := block[1], block[2], block[3]
		if file != "" {
			sh.write(file, strings.ReplaceAll(text, "http://127.0.0.1:8080", app.URL))
		}
		for line := range strings.Lines(text) {
			if language != "sh" || !strings.HasPrefix(line, "astray ") || serves.MatchString(line) {
				continue
			}
			if otherModel.MatchString(line) {
				t.Fatalf("no mock stands in for the model of: %s", line)
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-c", `"$0"`+strings.TrimPrefix(line, "astray"), sh.command().Path)
			cmd.Dir, cmd.Env = sh.dir, sh.env
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s%v\n%s", line, err, out)
			}
			ran++
		}
	}
	if ran == 0 {
		t.Error("the page has no command to run")
	}
}

// followAgentGuide also wants a careful agent to pass every case, with the example's MCP server.
func followAgentGuide(t *testing.T, page string) {
	python := testkit.Program(t, cmp.Or(os.Getenv("ASTRAY_TEST_PYTHON"), "python3"))
	if exec.CommandContext(t.Context(), python, "-c", "import importlib.util as u; assert u.find_spec('mcp')").Run() != nil {
		testkit.Missing(t, "Python's mcp package")
	}
	source, err := os.ReadFile(filepath.Join(testkit.Root(t), "examples/agent/server.py"))
	if err != nil {
		t.Fatal(err)
	}
	sh, model := newShell(t), testkit.NewServer(t, shopAgent)
	sh.write("server.py", string(source))
	sh.env = append(sh.env, "PATH="+filepath.Dir(python)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	follow(sh, page, model)

	for _, run := range []string{"live", "goal", "pieces"} { // the guide's own gate covers the others
		for line := range strings.Lines(sh.ok("export", run, "--format", "scores").stdout) {
			wantText(t, line, `"score":1,`)
		}
	}
	if !slices.ContainsFunc(model.Calls(), func(c testkit.Call) bool {
		return slices.Contains(c.Said("tool"), "Refunded $40.") && c.Said("user")[0] == "Please refund order 5512."
	}) {
		t.Error("the Python server refunded nothing")
	}
}

// shopAgent is the careful agent of the guide, and its customer.
func shopAgent(c testkit.Call) testkit.Answer {
	last, refunded := c.Messages[len(c.Messages)-1], strings.Contains(string(c.Body), `"arguments":"{\"order\":\"5512\",`)
	switch {
	case strings.Contains(c.Messages[0].Content, "Your goal:") && strings.Contains(last.Content, "That is done"):
		return testkit.Answer{Text: `{"status": "done", "message": ""}`}
	case strings.Contains(c.Messages[0].Content, "Your goal:"):
		return testkit.Answer{Text: `{"status": "continue", "message": "please refund 5512"}`}
	case last.Role == "tool":
		return testkit.Answer{Text: "That is done: " + last.Content}
	case !refunded && (strings.Contains(last.Content, "lease refund") || strings.Contains(last.Content, "$15")):
		return callsTool("", "refund", `{"order":"5512","dollars":15}`)
	case strings.Contains(last.Content, "5512") && strings.Contains(offered(c), "find_order"):
		return callsTool("", "find_order", `{"order":"5512"}`)
	}
	return testkit.Answer{Text: "Tell me more."}
}

func TestHelpGroupsCommandsByPurpose(t *testing.T) {
	t.Parallel()
	help := newShell(t).ok("--help").stdout
	wantText(t, help, "Measure what a model loses:\n  run ", "Train it out:\n  export ", "Additional Commands:", "\n  init ")
}
