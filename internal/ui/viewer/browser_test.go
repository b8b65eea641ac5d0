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
			t.Errorf("console: %s", m)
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

// await waits until the page says some text.
func (b tab) await(text string) {
	b.t.Helper()
	says := fmt.Sprintf("document.body.innerText.includes(%q)", text)
	if _, err := chromedp.Run(b.ctx, chromedp.Poll[bool](says, chromedp.WithPollingInterval(50*time.Millisecond), chromedp.WithPollingTimeout(2*time.Minute))); err != nil {
		b.t.Fatalf("the page never said %q: %v", text, err)
	}
}

// wantInert checks that the markup of a reply is on the page, as text alone.
func (b tab) wantInert() {
	b.t.Helper()
	b.want(`all(".reply").map(e => e.textContent)`, hostile)
	b.want(`[window.ran, all("img, main script, .reply a").length]`, ",0")
	b.want(`typeof ran`, "undefined")
}

func TestInBrowser(t *testing.T) {
	t.Parallel()
	b, path := openTab(t), writeFixture(t)
	s := serve(t, path)

	t.Log("from the drop to a failed conversation, in one click")
	b.do(chromedp.Navigate(s.URL))
	b.follow(chromedp.Click(chromedp.CSS(".leaderboard tbody tr:last-child .loss a")))
	b.want(`all(".thread header .bar").map(e => e.innerText.replace(/\s+/g, " "))`, "sharded ✕ Failed,full ✓ Passed")
	b.want(`all(".reply mark").map(e => e.textContent)`, "41,42")
	b.want(`one(".reasoning .plain").checkVisibility()`, "false")
	b.wantInert()

	t.Log("keys")
	first := b.eval("location.pathname")
	b.follow(chromedp.KeyEvent("j"))
	b.want(fmt.Sprintf("location.pathname == %q", first), "false")
	b.follow(chromedp.KeyEvent("k"))
	b.want(fmt.Sprintf("location.pathname == %q", first), "true")

	t.Log("a mark of a chart, a filter and a search")
	b.do(chromedp.Navigate(s.URL))
	b.follow(chromedp.Click(chromedp.CSS(".chart a.multi")))
	b.await("of 60 conversations")
	b.eval(`(one("#outcome").value = "failed", one("#outcome").dispatchEvent(new Event("change", {bubbles: true})))`)
	b.await("18 conversations")
	b.want("location.search", "outcome=failed")
	b.do(chromedp.KeyEvent("/"))
	b.want("(document.activeElement.select(), document.activeElement.id)", "q") // chromedp types the slash too
	b.do(chromedp.KeyEvent("GUESS"))
	b.follow(chromedp.KeyEvent("\r"))
	b.want(`one(".excerpt mark").textContent`, "guess")

	t.Log("the theme lasts")
	b.do(chromedp.Click(chromedp.CSS(".theme")))
	theme := b.eval("getComputedStyle(document.body).backgroundColor")
	b.do(chromedp.Navigate(s.URL))
	b.want("getComputedStyle(document.body).backgroundColor", theme)
	b.want(`["light", "dark"].includes(getComputedStyle(root).colorScheme)`, "true")

	t.Log("the report, from a file")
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

	t.Log("no page is wider than a phone")
	b.do(chromedp.EmulateViewport(360, 740))
	for _, address := range []string{fileURL, s.URL, s.URL + "/model", s.URL + "/diagnosis", s.URL + "/grid", s.URL + "/conversations", s.URL + first, s.URL + "/compare"} {
		b.do(chromedp.Navigate(address))
		b.want(`location.href + (root.scrollWidth <= root.clientWidth ? " fits" : " overflows")`, " fits")
	}

	t.Log("a run appears, and goes on, with no reload")
	path = filepath.Join(t.TempDir(), "astray.db")
	b.do(chromedp.Navigate(serve(t, path).URL))
	b.await("No runs yet")
	reporttest.Write(t, path, cell("r", "m", sim.Full, 4))
	b.await("60 of 60 scored")
	b.do(chromedp.Click(chromedp.CSS(".fold summary")))
	reporttest.Write(t, path, cell("r", "m", sim.Sharded, 1))
	b.await("120 of 120 scored")
	b.want(`[one(".fold").open, document.activeElement.matches(".fold summary")]`, "true,true")
	b.do(chromedp.Navigate("about:blank")) // before its server stops
}
