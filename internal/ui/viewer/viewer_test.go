package viewer

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
)

func reportOf(t *testing.T, path, run string) string {
	st := must(store.Open(t.Context(), path))
	defer st.Close()
	var file strings.Builder
	if err := WriteReport(t.Context(), &file, st, []store.Run{must(st.Run(t.Context(), run))}, true); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// crawl follows one link of each shape from the overview, and wants sound pages.
func crawl(s site) (pages int) {
	s.t.Helper()
	digits := regexp.MustCompile(`\d+`)
	seen := make(map[string]bool)
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		address := must(url.Parse(queue[0]))
		shape := digits.ReplaceAllString(address.Path, "N")
		for _, name := range []string{"model", "task", "instruction", "outcome", "among", "from", "beside"} {
			shape += fmt.Sprint(address.Query().Has(name))
		}
		if seen[shape] {
			continue
		}
		seen[shape] = true
		page := s.page(queue[0])
		if strings.HasPrefix(page, "<!doctype") && (strings.Contains(page, "<img") || strings.Count(page, "<script") != 1 ||
			strings.Contains(page, "NaN") || strings.Contains(page, "ZgotmplZ") || strings.Contains(page, "%!")) {
			s.t.Errorf("%s is unsound:\n%s", address, page)
		}
		queue = append(queue, linksOf(page)...)
	}
	return len(seen)
}

func TestPages(t *testing.T) {
	t.Parallel()
	path := writeFixture(t)
	before := must(os.ReadFile(path))
	s := serve(t, path)
	ofWeak := "run=after&model=" + url.QueryEscape(weak)

	t.Run("every link leads somewhere", func(t *testing.T) {
		if pages := crawl(site{s.Server, t}); pages < 20 {
			t.Errorf("only %d kinds of page were reached", pages)
		}
	})

	t.Run("the figures are the report's", func(t *testing.T) {
		st := must(store.Open(t.Context(), path))
		defer st.Close()
		m := must(report.OfRun(t.Context(), st, "after", nil)).Runs[0].Models[2]
		d, r := m.Main().Drop, m.Remedies()[0]
		for _, page := range []string{s.page("/"), reportOf(t, path, "after")} {
			wantText(t, page, "1–2 equal", "1–2 strong", "3 "+weak, d.Base.Text(1), d.Own.Text(1),
				strings.Replace(d.Percent.Text(0), " ", "% ", 1), "$2.40",
				"restate 75% "+strings.TrimPrefix(r.GapClosed.Text(0), "75 ")+" "+r.Points.Text(1)+" +1.00 +20 +0.25")
		}
		wantText(t, s.page("/model?"+ofWeak), m.Verdict, "Best and worst runs", "Performance by remedy")
	})

	t.Run("filters", func(t *testing.T) {
		for query, want := range map[string]string{
			"":                                "1–50 of 480 conversations",
			"model=strong&from=100":           "101–120 of 120 conversations",
			"model=strong&outcome=failed":     "24 conversations",
			"setting=concat&outcome=passed":   "of 54 conversations",
			"outcome=error":                   "0 conversations",
			"from=9999":                       "480 conversations",
			ofWeak + "&among=cause:other":     "of 54 conversations",
			ofWeak + "&among=cause:not-there": "0 conversations",
			"instruction=" + url.QueryEscape("q00003"+hostile): "40 conversations",
		} {
			wantText(t, s.page("/conversations?"+query), want)
		}
	})

	t.Run("search", func(t *testing.T) {
		for text, want := range map[string]int{"SO IT IS": 24, "print('</code>'": 24, "who has ANY": 60, "over.": 120, "clarification": 0, "%": 0} {
			var found []string
			for next := []string{"/conversations?model=strong&q=" + url.QueryEscape(text)}; len(next) > 0; {
				page := s.page(next[0])
				found, next = append(found, linksOf(page, "/conversations/")...), linksOf(page, fmt.Sprint("from=", len(found)+pageRows, "&"))
			}
			if len(found) != want {
				t.Errorf("%q is found in %d conversations, want %d", text, len(found), want)
			}
		}
	})

	t.Run("next and previous keep to the filter", func(t *testing.T) {
		for _, query := range []string{"outcome=failed", "q=so+it+is"} {
			listed := linksOf(s.page("/conversations?model=strong&"+query), "/conversations/")
			for i, direction := range map[int]string{3: "/previous", 5: "/next"} {
				id, _, _ := strings.Cut(strings.TrimPrefix(listed[i], "/conversations/"), "?")
				wantText(t, s.page(linksOf(s.page(listed[4]), direction)[0]), "Conversation "+id+" · astray")
			}
			wantText(t, s.page(strings.Replace(listed[len(listed)-1], "?", "/next?", 1)), "Conversations of after")
		}
	})

	t.Run("two runs side by side", func(t *testing.T) {
		page := s.page("/compare")
		wantText(t, page, "went from 50.0 to 10.0: it fell by 40.0 points", "Left out: after:strong")
		wantText(t, s.page(linksOf(page, "beside=")[0]), "before: "+weak+", sharded ✓ Passed", "after: "+weak+", sharded ✕ Failed")
		wantText(t, s.page("/compare?base=after:equal&new=after:strong"), "no clear change")
	})

	t.Run("bad addresses", func(t *testing.T) {
		for _, address := range []string{"/nowhere", "/?run=x", "/?task=x", "/model?model=x", "/conversations/99999", "/conversations/1?beside=x", "/compare?base=x"} {
			wantText(t, s.get(http.StatusNotFound, address), " no ")
		}
		for _, query := range []string{"from=-1", "from=x", "outcome=x", "q=" + strings.Repeat("x", maxSearchText+1)} {
			s.get(http.StatusBadRequest, "/conversations?"+query)
		}
	})

	if !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("the store has changed")
	}
}

func TestEachBlameIsShownWithItsModel(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "astray.db")
	reporttest.Write(t, path, cell("r", "m", sim.Full, 4), cell("r", "m", sim.Sharded, 0))
	s := serve(t, path)
	address := linksOf(s.page("/"), "/conversations/")[0]
	id, _, _ := strings.Cut(strings.TrimPrefix(address, "/conversations/"), "?")
	wantText(t, s.page(address), "sharded ✕ Failed", "full ✓ Passed", "shard 2 of 3", "clarification", "41 is not 42", "astray blame "+id)
	wantText(t, s.page(address+"&text=plain"), "So it is ** 41 **.")

	blameGuess(t, path, id, "other")
	wantText(t, s.page(address), "Replayed by other: Reply 2 is the wrong turn",
		"the wrong turn for other clarification "+guess, "astray blame "+id)
	blameGuess(t, path, id, "m")
	page := s.page(address)
	wantText(t, page, "Replayed by m: Reply 2", "Replayed by other: Reply 2", "the wrong turn the wrong turn for other")
	wantNoText(t, page, "astray blame")
}

func TestOddRuns(t *testing.T) {
	t.Parallel()
	with := func(c reporttest.Cell, edit func(*reporttest.Cell)) reporttest.Cell {
		edit(&c)
		return c
	}
	full, sharded := plain("m", "math", sim.Full, 1), plain("m", "math", sim.Sharded, 0.5)
	for name, cells := range map[string][]reporttest.Cell{
		"only full":     {full},
		"only sharded":  {sharded},
		"nothing begun": {plain("m", "math", sim.Full, reporttest.NotBegun), plain("m", "math", sim.Sharded, reporttest.NotBegun)},
		"only errors":   {plain("m", "math", sim.Full, reporttest.Failed), plain("m", "math", sim.Sharded, reporttest.Failed)},
		"zero in full":  {plain("m", "math", sim.Full, 0), sharded},
		"uneven models": {full, sharded, plain("m", "code", sim.Sharded, 0), plain("n", "code", sim.Full, 1), plain("o", "code", sim.Recap, 1)},
		"sweeps": {full, sharded, plain("m", "math", sim.Snowball, 1),
			with(sharded, func(c *reporttest.Cell) { c.Shards = 2 }), with(sharded, func(c *reporttest.Cell) { c.Temperature = new(0.0) })},
		"two versions of the data": {full, sharded, with(sharded, func(c *reporttest.Cell) { c.Data, c.Instructions = "e", 3 })},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "astray.db")
			reporttest.Write(t, path, cells...)
			crawl(serve(t, path))
			wantText(t, reportOf(t, path, ""), "Protocol")
		})
	}
}

func TestFollowsTheFile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "astray.db")
	s := serve(t, path)
	wantText(t, s.page("/"), "No runs yet")
	if _, err := os.Stat(path); err == nil {
		t.Error("the viewer made a store")
	}
	for _, model := range []string{"first", "second"} {
		version := s.page("/version")
		_ = os.Remove(path)
		reporttest.Write(t, path, cell("r", model, sim.Full, 4))
		if wantText(t, s.page("/"), "Run r "+model); s.page("/version") == version {
			t.Error("the version has not changed")
		}
	}
	if err := os.WriteFile(path, []byte(strings.Repeat("not a store", 100)), 0o644); err != nil {
		t.Fatal(err)
	}
	wantText(t, s.get(http.StatusInternalServerError, "/"), "is not an astray store")
}

func TestARunIsRunningWhileItsWriterLives(t *testing.T) {
	t.Parallel()
	path := write(t, plain("m", "math", sim.Full, 1), plain("m", "math", sim.Sharded, reporttest.NotBegun))
	s := serve(t, path)
	wantText(t, s.page("/"), "Unfinished · 2 to go") // though it was written just now

	w := must(store.Create(t.Context(), path))
	must(w.StartRun("r", store.Notes{}))
	for _, name := range []string{path, path + "-wal"} { // a slow model
		if err := os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	wantText(t, s.page("/"), "Running · 2 to go")
	wantText(t, s.page("/model"), "Running · 2 to go")
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	wantText(t, s.page("/"), "Unfinished · 2 to go")
}

func TestASearchGoesOnWhereItsTimeRanOut(t *testing.T) {
	t.Parallel()
	c := cell("r", "m", sim.Full, 0)
	c.Instructions, c.Runs = searchBatch+10, 1
	path := write(t, c)
	r := &visit{Viewer: New(path, ""), ctx: t.Context(), filter: filter{Text: "so it is"}}
	err := r.withStore(func() error {
		plays := must(r.selection(must(r.study())))
		for _, want := range []int{searchBatch, searchBatch + 10} {
			found, searched, err := r.search(plays, len(plays), time.Now().Add(-time.Second))
			if err != nil || searched != want || len(found) != want/2 {
				t.Errorf("found %d in %d (%v), want %d in %d", len(found), searched, err, want/2, want)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSlowReadsAreRenewedBehindThePage(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "astray.db")
	reporttest.Write(t, path)
	var c cache[string]
	old := version{size: 1}
	c.entry("k").reading = reading[string]{value: "old", version: old, ended: time.Now().Add(-time.Hour), took: time.Second}
	proceed := make(chan struct{})
	get := func() (string, bool) {
		r := &visit{Viewer: New(path, ""), ctx: t.Context(), version: version{size: 2}}
		value := must(c.get(r, "k", func(context.Context, *store.Store) (string, error) { <-proceed; return "new", nil }))
		return value, r.stale
	}
	if value, stale := get(); value != "old" || !stale {
		t.Errorf("got %q and stale %t, want the old value, marked as stale", value, stale)
	}
	close(proceed)
	for value, _ := get(); value != "new"; value, _ = get() {
		time.Sleep(time.Millisecond)
	}
}

func TestGuards(t *testing.T) {
	t.Parallel()
	v := New(filepath.Join(t.TempDir(), "astray.db"), "lab.test")
	answer := func(method, host string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequest(method, "/", nil)
		r.Host = host
		v.ServeHTTP(w, r)
		return w
	}
	own := []string{"localhost:8410", "LOCALHOST.", "127.0.0.1:1", "[::1]:1", "lab.test:80"}
	for _, host := range append([]string{"", "other.test", "localhost.other.test:8410", "127.0.0.1.other.test", "192.0.2.1"}, own...) {
		w := answer(http.MethodGet, host)
		if w.Code == http.StatusOK != slices.Contains(own, host) || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("host %q: status %d, headers %v", host, w.Code, w.Header())
		}
	}
	if w := answer(http.MethodPost, "localhost"); w.Code != http.StatusMethodNotAllowed {
		t.Errorf("a post got status %d", w.Code)
	}
}
