package viewer

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// A tab is a page of headless Chromium. Anything on its console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], // these switch off sync and background networking
		chromedp.ExecPath(testkit.Program(t, "chromium", "chromium-browser", "google-chrome")), chromedp.WindowSize(1280, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(2*time.Minute),
	)
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b, messages := tab{t, ctx}, chromedp.Console(ctx)
	t.Cleanup(func() {
		const last = "the test has ended"
		b.eval(fmt.Sprintf("console.log(%q)", last))
		for m, err := range messages {
			if err != nil {
				t.Error(err)
			}
			if err != nil || m.Text == last {
				break
			}
			if !strings.Contains(m.Text, "net::ERR_CONNECTION") { // of the viewer that is stopped
				t.Errorf("console: %s", m)
			}
		}
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// follow takes a step that loads another page.
func (b tab) follow(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, step); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b tab) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); !strings.Contains(got, want) {
		b.t.Errorf("%s is %.500q, want %q in it", expression, got, want)
	}
}

// until waits for an expression to be true.
func (b tab) until(expression string) {
	b.t.Helper()
	poll := chromedp.Poll[bool](expression,
		chromedp.WithPollingInterval(50*time.Millisecond), chromedp.WithPollingTimeout(time.Minute))
	if _, err := chromedp.Run(b.ctx, poll); err != nil {
		b.t.Fatalf("%s never held: %v\n%.1000s", expression, err, b.eval("document.body.innerText"))
	}
}

// await waits until the page says some text.
func (b tab) await(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// pick chooses an option of a filter, which keeps the focus.
func (b tab) pick(id, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`(e => (e.focus(), e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(one("#%s"))`,
		value, id))
}

// search types text in the search box, and waits for all of the first page.
func (b tab) search(text string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent("/"))
	b.want("(document.activeElement.select(), document.activeElement.id)", "q") // chromedp types the slash too
	b.do(chromedp.KeyEvent(text + "\r"))
	b.until(fmt.Sprintf(`one("#q").defaultValue == %q && !one("[data-searching]")`, text))
}

// wantInert checks that the markup of a reply is on the page, as text alone.
func (b tab) wantInert() {
	b.t.Helper()
	b.want(`all(".reply").map(e => e.textContent)`, hostile)
	b.want(`[window.ran, all("img, main script, .reply a").length]`, ",0")
	b.want(`typeof ran`, "undefined")
}

// TestInBrowser has all its checks share one browser, which is slow to start.
func TestInBrowser(t *testing.T) {
	t.Parallel()
	b, path := openTab(t), writeFixture(t)
	s := serve(t, path)
	first := b.readsAFailure(s)
	b.filtersAndSearches(s)
	b.sortsTheLeaderboard(s)
	b.keepsTheTheme(s)
	file := b.readsTheReport(path)
	b.movesThroughALongConversation()
	b.fitsAPhone(file, s.URL, s.URL+"/model", s.URL+"/diagnosis", s.URL+"/grid", s.URL+"/conversations", s.URL+first,
		s.URL+"/compare")
	b.followsARun()
}

// readsAFailure goes there from the drop in one click, and returns its path.
func (b tab) readsAFailure(s site) string {
	b.do(chromedp.Navigate(s.URL))
	b.follow(chromedp.Click(chromedp.CSS(".leaderboard tbody tr:last-child .loss a")))
	b.want(`all(".thread header .bar").map(e => e.innerText.replace(/\s+/g, " "))`, "sharded ✕ Failed,full ✓ Passed")
	b.want(`all(".reply mark").map(e => e.textContent)`, "41,42")
	b.want(`one(".reasoning .plain").checkVisibility()`, "false")
	b.wantInert()

	first := b.eval("location.pathname")
	b.follow(chromedp.KeyEvent("j"))
	b.want(fmt.Sprintf("location.pathname == %q", first), "false")
	b.follow(chromedp.KeyEvent("k"))
	b.want(fmt.Sprintf("location.pathname == %q", first), "true")
	return first
}

func (b tab) filtersAndSearches(s site) {
	b.do(chromedp.Navigate(s.URL))
	b.follow(chromedp.Click(chromedp.CSS(".chart a.multi")))
	b.await("of 60 conversations")
	b.pick("outcome", "failed")
	b.await("18 conversations")
	b.want("location.search", "outcome=failed")

	b.t.Log("the keys work after a filter")
	b.pick("model", "")
	b.await("1–50 of 90 conversations")
	b.want("document.activeElement.id", "model")
	b.follow(chromedp.KeyEvent("j"))
	b.await("51–90 of 90")
	b.pick("outcome", "")
	b.await("1–50 of 180")

	b.t.Log("after Back, the form matches the list")
	b.search("GUESS")
	b.search("so it is **41")
	b.eval("history.back()")
	b.until(`one(".excerpt mark").textContent == "guess" && one("#q").value == "GUESS"`)

	b.t.Log("a search has pages both ways, and a hit leads back to its own")
	b.follow(chromedp.KeyEvent("j"))
	b.await("51–100 of")
	b.follow(chromedp.Click(chromedp.CSS(".rows a")))
	b.await("Match 51")
	b.want(`all("mark.hit").map(e => e.textContent)`, "guess")
	b.follow(chromedp.Click(chromedp.CSS(".above a")))
	b.await("51–100 of")
	b.follow(chromedp.KeyEvent("k"))
	b.await("1–50 of")

	b.t.Log("a hit is marked across Markdown's signs, and in reasoning")
	b.search("so it is **41")
	b.follow(chromedp.Click(chromedp.CSS(".rows a")))
	b.want(`all("mark.hit").map(e => e.textContent).join("")`, "So it is 41")
	b.do(chromedp.Navigate(s.URL + "/conversations/1?q=it+over"))
	b.want(`one(".reasoning mark.hit").checkVisibility()`, "true")
}

func (b tab) sortsTheLeaderboard(s site) {
	const names = `all(".leaderboard .name a").map(e => e.textContent.slice(0, 4))`
	b.do(chromedp.Navigate(s.URL))
	for _, click := range [][2]string{{"drop", "weak,equa,stro"}, {"drop", "equa,stro,weak"}, {"model", "equa,stro,weak"},
		{"model", "weak,stro,equa"}} {
		b.do(chromedp.Click(chromedp.CSS(fmt.Sprintf(`.leaderboard [title="Sort by %s"]`, click[0]))))
		b.want(names, click[1])
	}
}

func (b tab) movesThroughALongConversation() {
	s := serve(b.t, write(b.t, reporttest.Scripts(1, 1, func(_, _ int) transcript.Conversation {
		return reporttest.Checked(100, transcript.Check{Name: "a", Turn: 40}, transcript.Check{Name: "b", Turn: 100})
	})))
	b.do(chromedp.Navigate(s.URL + "/conversations/1"))
	b.want(`[all(".outline a").length, all(".outline .failed").map(e => e.textContent)]`, "100,40,100")
	const inSight = `(box => box.top >= one(".outline").getBoundingClientRect().bottom - 2 && box.top < innerHeight)`
	at := func(turn string) {
		b.t.Helper()
		b.until(fmt.Sprintf(`one(".outline [aria-current]")?.textContent == %q && %s(one("#turn-1-%[1]s").getBoundingClientRect())`,
			turn, inSight))
	}
	for _, press := range [][2]string{{"n", "1"}, {"f", "40"}, {"n", "41"}, {"f", "100"}, {"p", "99"}, {"f", "100"}, {"f", "40"}} {
		b.do(chromedp.KeyEvent(press[0]))
		at(press[1])
	}
	b.do(chromedp.Click(chromedp.CSS(".outline a:nth-child(7)")))
	at("7")
	b.do(chromedp.Navigate("about:blank"))
}

func (b tab) keepsTheTheme(s site) {
	b.do(chromedp.Click(chromedp.CSS(".theme")))
	theme := b.eval("getComputedStyle(document.body).backgroundColor")
	b.do(chromedp.Navigate(s.URL))
	b.want("getComputedStyle(document.body).backgroundColor", theme)
	b.want(`["light", "dark"].includes(getComputedStyle(root).colorScheme)`, "true")
}

// readsTheReport opens it from a file, and returns its address.
func (b tab) readsTheReport(path string) string {
	t := b.t
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(reportOf(t, path, "after")), 0o644); err != nil {
		t.Fatal(err)
	}
	fileURL := (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()
	b.do(chromedp.Navigate(fileURL))
	b.wantInert()
	b.want(`[getComputedStyle(one(".card")).borderRadius, all("[href]:not([href^='#'], [href^='data:']), [src]").length]`, "12px,0")
	saved := b.eval(`standalone(one("figure"))`)
	if err := xml.Unmarshal([]byte(saved), new(struct{})); err != nil || !strings.Contains(saved, "From one turn to many") || !strings.Contains(saved, `fill="rgb(`) {
		t.Errorf("the saved chart is not sound (%v): %s", err, saved)
	}
	return fileURL
}

func (b tab) fitsAPhone(addresses ...string) {
	const signed = `all(".table").every(e => !e.checkVisibility() ||
		e.scrollWidth > e.clientWidth + 1 == getComputedStyle(e, "::before").content.includes("more columns"))`
	b.do(chromedp.EmulateViewport(360, 740))
	for _, address := range addresses {
		b.do(chromedp.Navigate(address))
		b.want(`location.href + (root.scrollWidth <= root.clientWidth ? " fits" : " overflows")`, " fits")
		b.until(signed)
		b.want(`all(".leaderboard th").every(e => e.checkVisibility())`, "true")
	}
	b.want(`all(".clipped").length > 0`, "true")
}

// followsARun sees it appear and go on with no reload, and then sees the viewer stop.
func (b tab) followsARun() {
	t, path := b.t, filepath.Join(b.t.TempDir(), "astray.db")
	s := serve(t, path)
	b.do(chromedp.Navigate(s.URL))
	b.await("No runs yet")
	reporttest.Write(t, path, cell("r", "m", sim.Full, 4))
	b.await("60 of 60 scored")
	b.do(chromedp.Click(chromedp.CSS(".fold summary")))
	reporttest.Write(t, path, cell("r", "m", sim.Sharded, 4))
	b.await("120 of 120 scored")
	b.want(`[one(".fold").open, document.activeElement.matches(".fold summary")]`, "true,true")

	t.Log("a list goes on under a search")
	b.do(chromedp.Navigate(s.URL + "/conversations"))
	b.search("so it is")
	b.await("12 conversations")
	b.eval(`one("#q").focus()`)
	reporttest.Write(t, path, cell("r", "m", sim.Concat, 4))
	b.await("18 conversations")

	t.Log("a filter does not fail in silence")
	s.Close()
	b.pick("outcome", "passed")
	b.await("The viewer does not answer")
	b.until(`one("#outcome").value == "" && !location.search.includes("outcome")`)
}
