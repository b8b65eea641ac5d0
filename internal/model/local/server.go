package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/astray-eval/astray/internal/sys/child"
	"github.com/astray-eval/astray/internal/sys/download"
)

// The bounds of [Options].Slots. The default is high because llama.cpp hands a
// step to its BLAS library only if it has 32 tokens or more, and some builds
// are several times slower without.
const (
	DefaultSlots = 64
	MaxSlots     = 64
)

const (
	// All slots share one pool of context, so that any conversation can be long
	// without each slot holding the memory for that.
	minPool     = 16 << 10 // tokens
	poolPerSlot = 512

	startTimeout = 10 * time.Minute // a large model on a slow disk
)

// A Server is a running llama-server. It speaks OpenAI's API.
type Server struct {
	URL string // ends in /v1
	Key string

	process *child.Process
	slots   *slots
	caution atomic.Int32 // how often the guesses at a call's size have been doubled
}

// Start serves the model named OWNER/REPO, OWNER/REPO:FILE, ./model.gguf or ./FOLDER,
// and returns when it is ready. The server outlives ctx: the caller must Close it.
func Start(ctx context.Context, name string, opts Options) (*Server, error) {
	if err := cmp.Or(CheckName(name), CheckBits(name, opts.Bits)); err != nil {
		return nil, err
	}
	program, err := FindServer()
	if err != nil {
		return nil, err
	}
	model, err := obtain(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	if !isPath(name) {
		download.Notef(opts.Progress, "Using %s", model)
	}
	slots := min(cmp.Or(max(opts.Slots, 0), DefaultSlots), MaxSlots)
	s, err := launch(ctx, program, model, slots, "q8_0")
	if _, crashed := errors.AsType[crash](err); crashed {
		s, err = launch(ctx, program, model, slots, "f16") // not every model can have a quantized cache
	}
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", name, err)
	}
	return s, nil
}

func launch(ctx context.Context, program, model string, slots int, cacheType string) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	root := "http://127.0.0.1:" + port
	s := &Server{URL: root + "/v1", Key: rand.Text()}
	cmd := command(program, model, port)
	cmd.Env = slices.Concat(tuning(slots, cacheType), os.Environ(), []string{"LLAMA_API_KEY=" + s.Key})
	if s.process, err = child.Start(cmd); err != nil {
		return nil, err
	}
	count, err := s.await(ctx, root)
	if err != nil {
		s.process.Stop()
		return nil, err
	}
	s.slots = newSlots(count, poolSize(cmd))
	return s, nil
}

// Close stops the server and waits until it has gone. It may be called twice.
func (s *Server) Close() error {
	s.process.Stop()
	return nil
}

func freePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port), l.Close()
}

// command puts in flags what a measurement depends on.
func command(program, model, port string) *exec.Cmd {
	return exec.Command(program, "--model", model, "--host", "127.0.0.1", "--port", port,
		"--temp", "1", "--top-k", "0", "--top-p", "1", "--min-p", "0",
		"--no-context-shift", "--no-webui")
}

// tuning returns the settings that go in the environment, where the user's own
// values win and where a version of llama.cpp ignores what it does not know.
func tuning(slots int, cacheType string) []string {
	env := []string{
		"LLAMA_ARG_N_PARALLEL=" + strconv.Itoa(slots),
		"LLAMA_ARG_CTX_SIZE=" + strconv.Itoa(max(minPool, slots*poolPerSlot)),
		"LLAMA_ARG_KV_UNIFIED=1",
		"LLAMA_ARG_CACHE_RAM=0", // or it empties a slot between two turns
		// With an unquantized cache, a step of 64 tokens or more takes a CPU kernel
		// that multiplies each with the other conversations' context too.
		"LLAMA_ARG_CACHE_TYPE_K=" + cacheType,
		"LLAMA_ARG_CACHE_TYPE_V=" + cacheType,
	}
	// llama.cpp counts physical cores, which is one for two virtual ones, and
	// overlooks a container's limit.
	if cpus := runtime.GOMAXPROCS(0); cpus <= 4 || cpus < runtime.NumCPU() {
		env = append(env, "LLAMA_ARG_THREADS="+strconv.Itoa(cpus))
	}
	return env
}

// poolSize returns the tokens of context that cmd's slots have in all.
func poolSize(cmd *exec.Cmd) int {
	for _, v := range cmd.Environ() {
		if text, ok := strings.CutPrefix(v, "LLAMA_ARG_CTX_SIZE="); ok {
			if n, err := strconv.Atoi(text); err == nil && n > 0 {
				return n
			}
		}
	}
	return minPool
}

// await returns the number of slots once the model is loaded.
func (s *Server) await(ctx context.Context, root string) (slots int, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("llama-server was not ready after %v", startTimeout))
	defer cancel()
	for {
		if n := s.countSlots(ctx, root); n > 0 {
			return n, nil
		}
		select {
		case <-s.process.Done():
			return 0, crash{s.process.Ended()}
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// countSlots returns 0 if the server is not ready.
func (s *Server) countSlots(ctx context.Context, root string) int {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, root+"/props", nil)
	if err != nil {
		return 0
	}
	req.Header.Set("Authorization", "Bearer "+s.Key)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0
	}
	defer func() { _ = resp.Body.Close() }()
	var props struct {
		Slots int `json:"total_slots"`
	}
	if json.NewDecoder(resp.Body).Decode(&props) != nil {
		return 0
	}
	return props.Slots
}
