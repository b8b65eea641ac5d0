package model_test

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/model/local/gguf"
	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
	"github.com/astray-eval/astray/internal/sys/child"
	"github.com/astray-eval/astray/internal/testkit"
)

// tinyGGUF returns the file of a model that says random letters, one a token, and never stops.
func tinyGGUF(t *testing.T) string {
	var file bytes.Buffer
	must(t, gguf.Convert(t.Context(), &file, tinymodel.New().Save(t), gguf.F32))
	path := filepath.Join(t.TempDir(), "tiny.gguf")
	must(t, os.WriteFile(path, file.Bytes(), 0o644))
	return path
}

// meet checks a provider against a real server of the tiny model. A history of
// tooLong bytes must overflow it, unless that is 0.
func meet(t *testing.T, spec string, c model.ModelConfig, tooLong int) {
	f := &fake{t: t, spec: spec}
	opts := f.configured(c)
	opts.Patience = time.Minute
	m := f.open(opts)

	req, before := turns("one"), 0
	req.Messages = append([]chat.Message{{Role: chat.System, Content: "be brief"}}, req.Messages...)
	req.MaxTokens, req.Temperature, req.Seed = 8, new(0.0), new(int64(1))
	for _, stream := range []bool{false, true} {
		sent, pieces := req, []string{}
		if stream {
			sent = streamed(req, &pieces)
		}
		reply, err := m.Complete(t.Context(), sent)
		must(t, err)
		u := reply.Usage
		if len(reply.Text) != 8 || reply.Finish != chat.CutOff || u.OutputTokens != 8 || u.InputTokens <= before || len(reply.Dropped) > 0 {
			t.Errorf("got %+v, after %d input tokens", reply, before)
		}
		if stream && (len(pieces) < 2 || strings.Join(pieces, "") != reply.Text) {
			t.Errorf("streamed %q for %q", pieces, reply.Text)
		}
		before, req.Messages = u.InputTokens, append(req.Messages, chat.Message{Role: chat.Assistant, Content: reply.Text}, chat.Message{Role: chat.User, Content: "two"})
	}

	req = turns("say yes")
	req.MaxTokens, req.Temperature, req.Seed = 64, new(0.0), new(int64(1)) // a grammar allows spaces or a fence first
	req.Schema = json.RawMessage(`{"type":"string","enum":["yes"]}`)
	reply, err := m.Complete(t.Context(), req)
	must(t, err)
	// Behind Anthropic's API and the Responses API, llama-server ignores a schema.
	if !strings.HasPrefix(spec, "anthropic/") && c.API != model.ResponsesAPI && !strings.Contains(reply.Text, `"yes"`) {
		t.Errorf("the reply %q does not follow the schema", reply.Text)
	}

	if tooLong > 0 {
		req = turns(strings.Repeat("x", tooLong), "ok", "go on")
		req.MaxTokens = 8
		if _, err := m.Complete(t.Context(), req); fault.As(err) == nil || fault.As(err).Class != fault.Overflow {
			t.Errorf("a history that does not fit got %v", err)
		}
	}
	equal(t, "warnings", strings.Join(f.warnings, "; "), "")
}

func TestAgainstLlamaServer(t *testing.T) {
	if _, err := local.FindServer(); err != nil {
		testkit.Missing(t, "llama-server")
	}
	t.Setenv("LLAMA_ARG_THREADS", "1")
	server, err := local.Start(t.Context(), tinyGGUF(t), local.Options{Slots: 1})
	must(t, err)
	defer server.Close()
	t.Setenv("RIGHT_KEY", server.Key)
	t.Setenv("WRONG_KEY", key)
	for _, d := range []dialect{openaiDialect, responsesDialect, anthropicDialect} {
		t.Run(d.name(), func(t *testing.T) {
			spec := d.provider + "/tiny@" + server.URL
			meet(t, spec, model.ModelConfig{API: d.api, APIKeyEnv: "RIGHT_KEY"}, 20_000)

			f := &fake{t: t, spec: spec, api: d.api}
			_, err := f.open(f.configured(model.ModelConfig{APIKeyEnv: "WRONG_KEY"})).Complete(t.Context(), turns("q"))
			says(t, err, "check the API key in WRONG_KEY")

			req := withTools(turns("q"))
			req.MaxTokens = 1
			opts := f.configured(model.ModelConfig{APIKeyEnv: "RIGHT_KEY"})
			opts.Patience = time.Minute
			_, err = f.open(opts).Complete(t.Context(), req)
			says(t, err, "its chat template has no place for tools")
		})
	}
}

func TestAgainstOllama(t *testing.T) {
	program, home := testkit.Program(t, "ollama"), t.TempDir()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	must(t, free.Close())
	ollama := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = home, append(os.Environ(), "HOME="+home, "OLLAMA_MODELS="+home, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
		return cmd
	}
	server, err := child.Start(ollama("serve"))
	must(t, err)
	defer server.Stop()
	for ollama("list").Run() != nil {
		select {
		case <-server.Done():
			t.Fatal(server.Ended())
		case <-time.After(100 * time.Millisecond):
		}
	}
	must(t, os.WriteFile(filepath.Join(home, "Modelfile"), []byte("FROM "+tinyGGUF(t)+"\n"+`TEMPLATE "{{range .Messages}}{{.Content}} {{end}}"`), 0o644))
	if out, err := ollama("create", "tiny").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	meet(t, "ollama/tiny@http://"+address, model.ModelConfig{ContextSize: 256, Extra: map[string]any{"options": map[string]any{"num_thread": 1}}}, 1000)
	// Behind this API, Ollama shortens a history whatever it is told.
	meet(t, "openai/tiny@http://"+address+"/v1", model.ModelConfig{API: model.ResponsesAPI}, 0)
	_, err = (&fake{t: t, spec: "ollama/absent@http://" + address}).open(model.Options{}).Complete(t.Context(), turns("q"))
	says(t, err, "ollama pull absent")
	// Ollama reads the whole request before it looks at the template.
	f := &fake{t: t, spec: "ollama/tiny@http://" + address}
	_, err = f.open(model.Options{}).Complete(t.Context(), awkwardHistory())
	says(t, err, "does not support tools; the conversation has tools")
}
