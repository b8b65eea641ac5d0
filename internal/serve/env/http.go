package env

import (
	"context"
	_ "embed"
	"encoding/json"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/astray-eval/astray/internal/serve/guard"
	"github.com/astray-eval/astray/internal/sys/version"
)

// schema describes actions, observations and the state, as OpenEnv's /schema does.
//
//go:embed schema.json
var schema json.RawMessage

// Serve answers on ln until ctx ends, and returns once every session has stopped its tools.
func (s *Server) Serve(ctx context.Context, ln net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	defer s.sessions.Wait()
	defer cancel()

	mux := http.NewServeMux()
	mux.Handle("GET /health", constant(http.StatusOK, map[string]string{"status": "healthy"}))
	mux.Handle("GET /schema", s.guarded(constant(http.StatusOK, schema)))
	mux.Handle("GET /metadata", s.guarded(constant(http.StatusOK, map[string]string{
		"name": "astray", "description": "Requests that arrive over several turns.", "version": version.String(),
	})))
	mux.Handle("GET /ws", s.guarded(func(w http.ResponseWriter, r *http.Request) { s.connect(ctx, w, r) }))
	mux.Handle("/", refusal(http.StatusNotFound,
		"episodes are played over the WebSocket at /ws; there are also /health, /schema and /metadata"))
	return guard.Serve(ctx, ln, mux, time.Second)
}

func constant(status int, body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // the client may have gone
	}
}

func refusal(status int, message string) http.HandlerFunc {
	return constant(status, map[string]string{"detail": message})
}

func (s *Server) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if status, message := (guard.Guard{Server: "server", Key: s.opts.Key}).Refusal(r); status != 0 {
			refusal(status, message)(w, r)
			return
		}
		next(w, r)
	}
}

// connect serves one session, until the client leaves or ctx ends.
func (s *Server) connect(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	s.sessions.Add(1)
	defer s.sessions.Done()
	conn, err := websocket.Accept(w, r, nil) // it refuses web pages of another origin
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxMessageBytes)
	send := func(r response) error {
		ctx, cancel := context.WithTimeout(ctx, s.opts.Idle)
		defer cancel()
		return wsjson.Write(ctx, conn, r)
	}
	select {
	case s.slots <- struct{}{}:
	default:
		_ = send(failure(capacityReached, "all %d sessions are in use; raise --max-sessions", cap(s.slots)))
		_ = conn.Close(websocket.StatusTryAgainLater, "")
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.play(ctx, receive(ctx, conn, cancel), send)
	_ = conn.Close(websocket.StatusNormalClosure, "")
}

// receive reads on while a message is handled, so that the client's pings are answered
// during slow grading. It calls gone once the connection fails.
func receive(ctx context.Context, conn *websocket.Conn, gone func()) <-chan []byte {
	messages := make(chan []byte)
	go func() {
		defer gone()
		for {
			_, raw, err := conn.Read(ctx)
			if err != nil {
				return
			}
			select {
			case messages <- raw:
			case <-ctx.Done():
			}
		}
	}()
	return messages
}

// play answers the messages, and then frees the session's slot. That is before the
// client sees the end, so it can connect again at once.
func (s *Server) play(ctx context.Context, messages <-chan []byte, send func(response) error) {
	defer func() { <-s.slots }()
	session := &session{Server: s}
	defer session.endEpisode()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.opts.Idle):
			_ = send(failure(sessionError, "the session was idle for %v, and is closed; raise --idle-timeout", s.opts.Idle))
			return
		case raw := <-messages:
			if r, open := session.answer(ctx, raw); !open || send(r) != nil {
				return
			}
		}
	}
}
