package proxy_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/astray-eval/astray/internal/serve/proxy"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestOfficialGoClient(t *testing.T) {
	url := start(t, "user-only", proxy.Options{Key: "secret"}, parrot)
	client := openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("secret"))
	for name, complete := range map[string]func(openai.ChatCompletionNewParams) openai.ChatCompletion{
		"whole": func(params openai.ChatCompletionNewParams) openai.ChatCompletion {
			c, err := client.Chat.Completions.New(t.Context(), params)
			must(t, err)
			return *c
		},
		"streamed": func(params openai.ChatCompletionNewParams) openai.ChatCompletion {
			params.StreamOptions.IncludeUsage = openai.Bool(true)
			var sum openai.ChatCompletionAccumulator
			stream := client.Chat.Completions.NewStreaming(t.Context(), params)
			for stream.Next() {
				if !sum.AddChunk(stream.Current()) {
					t.Fatalf("the client refused %s", stream.Current().RawJSON())
				}
			}
			must(t, stream.Err())
			return sum.ChatCompletion
		},
	} {
		params := openai.ChatCompletionNewParams{Model: "any", Messages: []openai.ChatCompletionMessageParamUnion{
			openai.UserMessage("What shall I pack?"), openai.AssistantMessage("Shorts."),
			openai.UserMessage("I visit Oslo and Lima."),
		}}
		c := complete(params)
		if choice := c.Choices[0]; choice.Message.Content != "Heard: I visit Oslo and Lima." ||
			choice.FinishReason != "stop" || c.Usage.TotalTokens != 16 {
			t.Errorf("%s: %q, %q, %d tokens", name, choice.Message.Content, choice.FinishReason, c.Usage.TotalTokens)
		}

		params.Tools = append(params.Tools,
			openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "weather"}))
		choice := complete(params).Choices[0]
		params.Messages = append(params.Messages, choice.Message.ToParam())
		got := choice.FinishReason
		for _, call := range choice.Message.ToolCalls {
			got += fmt.Sprintf(" %s %s%s", call.ID, call.Function.Name, call.Function.Arguments)
			params.Messages = append(params.Messages, openai.ToolMessage("rain", call.ID))
		}
		if want := `tool_calls c0 weather{"city":"Oslo"} c1 weather{"city":"Lima"}`; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		if got := complete(params).Choices[0].Message.Content; got != "Heard: rain" {
			t.Errorf("%s: after the tools' results: %q", name, got)
		}
	}

	models, err := client.Models.List(t.Context())
	if err != nil || len(models.Data) != 1 || models.Data[0].ID != "team/tiny" {
		t.Errorf("models: %+v, %v", models, err)
	}
	_, err = client.Models.List(t.Context(), option.WithAPIKey("wrong"))
	if e, ok := errors.AsType[*openai.Error](err); !ok || e.StatusCode != http.StatusUnauthorized ||
		e.Code != "invalid_api_key" {
		t.Errorf("with a wrong key: %v", err)
	}
}

func TestOfficialPythonClients(t *testing.T) {
	python := testkit.Program(t, cmp.Or(os.Getenv("ASTRAY_TEST_PYTHON"), "python3"))
	const find = "import importlib.util as u; assert u.find_spec('openai') and u.find_spec('anthropic')"
	if exec.CommandContext(t.Context(), python, "-c", find).Run() != nil {
		testkit.Missing(t, "Python's openai or anthropic package")
	}
	args := []string{"testdata/clients.py", "secret"}
	for _, d := range dialects {
		args = append(args, d.start(t).front(t, proxy.Options{Remedy: "remind", Key: "secret"}))
	}
	if out, err := exec.CommandContext(t.Context(), python, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
