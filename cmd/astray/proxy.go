package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/serve/guard"
	"github.com/astray-eval/astray/internal/serve/proxy"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/remedy"
)

func init() { commands = append(commands, newProxyCommand) }

// proxyKeyVariable holds the key; a flag would show in the list of processes.
const proxyKeyVariable = "ASTRAY_PROXY_KEY"

type proxyFlags struct {
	model, remedy, listen string
	maxMiB                int32
	drain                 time.Duration
	shadow, logContent    bool
}

func newProxyCommand(g *globals) *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy --model M --remedy R",
		Short: "Serve a model, with a remedy, through OpenAI's and Anthropic's APIs",
		Long: `Proxy answers OpenAI's Chat Completions and Responses APIs and Anthropic's
Messages API, and applies a remedy before each call to the model. Give your
client the printed address as its base URL; Anthropic's takes it without /v1.

The header X-Astray-Remedy chooses another remedy for one request.

If ` + proxyKeyVariable + ` is set, clients must send it as their API key. It must be
set to listen anywhere but on loopback.`,
		Example: "  astray proxy --model openai/gpt-6-luna --remedy auto",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.serve(cmd, g) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.model, "model", "", "the `model` to serve, as PROVIDER/NAME[@BASE_URL]")
	flags.StringVar(&f.remedy, "remedy", "auto", "the `remedy`: "+strings.Join(remedy.Names(), ", "))
	flags.BoolVar(&f.shadow, "shadow", false, "change no request, and count those that the remedy would change")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8400", "the `address` to listen on")
	flags.Int32Var(&f.maxMiB, "max-request-mib", proxy.DefaultMaxBody>>20, "refuse requests larger than `N` MiB")
	flags.DurationVar(&f.drain, "drain", 30*time.Second, "how long requests under way may take to finish on SIGTERM")
	flags.BoolVar(&f.logContent, "log-content", false, "log messages, replies and the words of errors")
	return cmd
}

func (f *proxyFlags) serve(cmd *cobra.Command, g *globals) (err error) {
	_, err = remedy.ByName(f.remedy)
	switch {
	case err != nil:
		return badInput(err)
	case f.model == "":
		return badInputf("say which model to serve, such as --model openai/gpt-6-luna")
	case f.maxMiB < 1 || f.drain < 0:
		return badInputf("--max-request-mib must be 1 or more, and --drain 0 or more")
	}
	key := strings.TrimSpace(os.Getenv(proxyKeyVariable))
	ln, err := guard.Listen(f.listen, key != "")
	if errors.Is(err, guard.ErrNeedsKey) {
		return badInputf("--listen %s: %w: set %s to what clients must send as their API key",
			f.listen, err, proxyKeyVariable)
	} else if err != nil {
		return badInputf("--listen: %w", err)
	}
	defer ln.Close()

	opts := g.providerOptions(cmd)
	opts.Serving = true
	pool := model.NewPool(opts)
	defer func() { err = errors.Join(err, pool.Close()) }()
	info, err := pool.Describe(f.model)
	if err == nil && info.Stateful && f.remedy != "none" {
		return badInput(run.StatefulError(f.model, "the remedy "+f.remedy+" rewrites it"))
	}
	opened, err := pool.Open(cmd.Context(), f.model)
	if err != nil {
		return badInput(err)
	}
	upstream, err := pool.Forwarder(cmd.Context(), f.model)
	if err != nil {
		return badInput(err)
	}
	handler := proxy.New(proxy.Options{
		Model: opened, Upstream: upstream, Spec: cmp.Or(opts.Models[f.model].Model, f.model), Stateful: info.Stateful,
		Remedy: f.remedy, Shadow: f.shadow, Key: key, MaxBody: int64(f.maxMiB) << 20,
		Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)), LogContent: f.logContent,
	})
	url := fmt.Sprintf("http://%s/v1", ln.Addr())
	if f.shadow {
		notef(cmd, "Serving %s unchanged at %s, and counting what the remedy %s would change", f.model, url, f.remedy)
	} else {
		notef(cmd, "Serving %s with the remedy %s at %s", f.model, f.remedy, url)
	}
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), url); err != nil {
		return err
	}
	defer context.AfterFunc(cmd.Context(), func() {
		notef(cmd, "Stopping: requests under way have %v to finish.", f.drain)
	})()
	interrupt.LetFinish(cmd.Context())
	return guard.Serve(cmd.Context(), ln, handler, f.drain)
}
