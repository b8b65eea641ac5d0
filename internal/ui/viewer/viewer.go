// Package viewer shows a store in a browser: as a web app that only reads, or
// as one file to share. It lays figures out, and computes none.
package viewer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/store"
)

const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A Viewer serves the store at one path, which need not exist yet. It has the
// file open only while it reads, so that the file can be copied or replaced.
type Viewer struct {
	path, host string
	mux        *http.ServeMux
	studies    cache[*study]
	audits     cache[*auditStudy]
	diagnoses  cache[*diagnose.Diagnosis]
	sides      cache[[]side]
	searches   cache[[]searchResult] // by the conversation's id
	upgraded   upgradedCopy

	asked, answered atomic.Int64 // requests for pages
}

// New returns a viewer that answers to localhost, to the address at which it is
// reached, and to host.
func New(path, host string) *Viewer {
	v := &Viewer{path: path, host: host, mux: http.NewServeMux()}
	for pattern, build := range map[string]func(*visit) (page, error){
		"/{$}":                         orAudit((*visit).overview, (*visit).auditOverview),
		"/model":                       orAudit((*visit).modelPage, (*visit).toOverview),
		"/diagnosis":                   orAudit((*visit).diagnosis, (*visit).toOverview),
		"/grid":                        orAudit((*visit).grid, (*visit).toOverview),
		"/conversations":               orAudit((*visit).list, (*visit).loggedList),
		"/conversations/{id}":          orAudit((*visit).conversation, (*visit).loggedConversation),
		"/conversations/{id}/next":     stepPage(1),
		"/conversations/{id}/previous": stepPage(-1),
		"/compare":                     (*visit).compare,
		"/":                            func(*visit) (page, error) { return page{}, missingf("there is no page at this address") },
	} {
		v.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) { v.serve(w, r, build) })
	}
	for name, kind := range map[string]string{"app.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"} {
		v.mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, _ *http.Request) { send(w, kind, asset(name)) })
	}
	v.mux.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) { send(w, "text/plain", versionOf(path).String()) })
	return v
}

func send(w http.ResponseWriter, kind, text string) {
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = io.WriteString(w, text) // the reader may have left
}

// Serve answers on ln until ctx ends.
func (v *Viewer) Serve(ctx context.Context, ln net.Listener) error {
	srv := &http.Server{Handler: v, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	defer context.AfterFunc(ctx, func() { _ = srv.Close() })()
	defer v.upgraded.close()
	go v.readAhead(ctx)
	if err := srv.Serve(ln); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// readAhead reads the latest two runs, which are the likeliest to be opened or
// compared, and diagnoses the latest unless it is being played. Any error comes
// up again on the page that it concerns.
func (v *Viewer) readAhead(ctx context.Context) {
	r := &visit{Viewer: v, ctx: ctx, version: versionOf(v.path)}
	_ = r.withStore(func() error {
		for _, run := range r.runs[:min(len(r.runs), 2)] {
			_, _ = r.studyOf(run)
		}
		s, err := r.study()
		if err != nil || r.version.live {
			return err
		}
		for _, m := range s.Models[:min(len(s.Models), maxCached/2)] {
			if main := m.Main(); main != nil && v.awaitIdle(ctx) {
				r.filter = filterOf(main.Identity)
				_, _ = r.diagnosed(s)
			}
		}
		return nil
	})
}

// awaitIdle waits until no page has been in the making for a moment, so that
// reading ahead does not slow one. It returns false if ctx ends first.
func (v *Viewer) awaitIdle(ctx context.Context) bool {
	for {
		answered := v.answered.Load()
		select {
		case <-ctx.Done():
			return false
		case <-time.After(100 * time.Millisecond):
		}
		if v.asked.Load() == answered {
			return true
		}
	}
}

func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cache-Control", "no-cache")
	if !v.answersTo(r) {
		http.Error(w, "The viewer answers only to localhost and to the address given with --listen.", http.StatusForbidden)
		return
	}
	v.mux.ServeHTTP(w, r)
}

// answersTo keeps a web page from reading the store by pointing its own name here.
func (v *Viewer) answersTo(r *http.Request) bool {
	host := strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if ip.IsLoopback() || ok && local.AddrPort().Addr().Unmap() == ip {
			return true
		}
	}
	return strings.EqualFold(host, "localhost") || host != "" && strings.EqualFold(host, v.host)
}

// A visit is one request for a page.
type visit struct {
	*Viewer
	ctx     context.Context
	request *http.Request
	filter  filter
	version version // when the request came
	stale   bool    // the page shows something older, and must ask again
	inAudit bool    // the page is about an audit

	store *store.Store
	runs  []store.Run // the latest first
}

// A page is a template and its data, or else a place to go instead.
type page struct {
	template string
	Title    string
	Data     any
	redirect string
}

// A refusal is a request's own fault.
type refusal struct {
	error
	status int
}

func missingf(format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), http.StatusNotFound}
}

func invalidf(format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), http.StatusBadRequest}
}

func (v *Viewer) serve(w http.ResponseWriter, request *http.Request, build func(*visit) (page, error)) {
	v.asked.Add(1)
	defer v.answered.Add(1)
	r := &visit{Viewer: v, ctx: request.Context(), request: request, version: versionOf(v.path)}
	p := page{template: "empty", Title: "No runs yet", Data: v.path}
	err := r.withStore(func() (err error) {
		if r.filter, err = parseFilter(request.URL.Query()); err == nil {
			p, err = build(r)
		}
		return err
	})
	if err == nil && p.redirect != "" {
		http.Redirect(w, request, p.redirect, http.StatusSeeOther)
		return
	}
	status := statusOf(err)
	if err != nil {
		p = page{template: "error", Title: http.StatusText(status), Data: sentence(err.Error())}
	}
	var html bytes.Buffer
	if err := r.render(&html, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}

func statusOf(err error) int {
	switch r, refused := errors.AsType[refusal](err); {
	case err == nil:
		return http.StatusOK
	case refused:
		return r.status
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound
	}
	return http.StatusInternalServerError
}

// withStore calls use with the store open, unless there is no run to show.
func (r *visit) withStore(use func() error) (err error) {
	if r.store, err = r.open(r.ctx); errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer r.store.Close()
	if r.runs, err = r.store.Runs(r.ctx); err != nil || len(r.runs) == 0 {
		return err
	}
	return use()
}

// study returns the run that the address names, or the latest.
func (r *visit) study() (*study, error) {
	run, err := r.store.Run(r.ctx, r.filter.Run)
	if err != nil {
		return nil, err
	}
	r.filter.Run = run.Name
	return r.studyOf(run)
}

func (r *visit) studyOf(run store.Run) (*study, error) {
	return r.studies.get(r, keyOf(run), func(ctx context.Context, st *store.Store) (*study, error) {
		_, studies, err := readStudies(ctx, st, []store.Run{run})
		if err != nil {
			return nil, err
		}
		return studies[0], nil
	})
}

// keyOf tells a run from all others, even those of a file that has been replaced.
func keyOf(run store.Run) string { return fmt.Sprint(run.ID, run.Created.UnixMilli()) }
