package viewer

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
)

const (
	// searchTime is how long one request searches. The page then asks again.
	searchTime  = 120 * time.Millisecond
	searchBatch = 200 // conversations
)

// A hit is a conversation, and its message that holds the text searched for.
type hit struct {
	*play
	message string
}

// A searchResult says whether a conversation holds a text.
type searchResult struct {
	searched, found bool
	state           uint8 // of the conversation, when it was searched
}

// searchPage is [visit.pageOf] for a filter with a text.
func (r *visit) searchPage(l *list, plays []*play) (hits []hit, err error) {
	enough := min(r.filter.From, len(plays)) + pageRows + 1 // the last shows that there is another page
	found, searched, err := r.search(plays, enough, time.Now().Add(searchTime))
	if err != nil {
		return nil, err
	}
	full := len(found) == enough
	found, l.Pager = paged(r, found, "conversation")
	switch {
	case searched < len(plays) && full:
		l.Pager.Text += " or more"
	case searched < len(plays):
		l.Pager.Text = fmt.Sprintf("Searched %s of %s", number.Thousands(searched), number.Plural(len(plays), "conversation"))
		l.SearchOn = r.filter.url("/conversations")
	}
	messages, err := r.messagesWithText(found)
	for _, p := range found {
		hits = append(hits, hit{p, messages[p.ID]})
	}
	return hits, err
}

// search looks through plays in order, until it has found enough or any deadline
// has passed, and says how many it has looked through. It remembers each result, so
// that the next request goes on from there, and a live page searches only what is new.
func (r *visit) search(plays []*play, enough int, deadline time.Time) (found []*play, searched int, err error) {
	run, err := r.store.Run(r.ctx, r.filter.Run)
	if err != nil {
		return nil, 0, err
	}
	e := r.searches.entry(fmt.Sprintf("%s %d %q", keyOf(run), run.Updated.UnixMilli(), r.filter.Text))
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.version.sameData(r.version) {
		e.version = r.version
		for id, result := range e.value {
			if result.state == uint8(transcript.Unfinished) { // it may have grown
				e.value[id].searched = false
			}
		}
	}
	for searched < len(plays) {
		batch := plays[searched:min(searched+searchBatch, len(plays))]
		var unknown []*play
		for _, p := range batch {
			e.value = append(e.value, make([]searchResult, max(int(p.ID)+1-len(e.value), 0))...)
			if result := e.value[p.ID]; !result.searched || result.state != p.state {
				unknown = append(unknown, p)
			}
		}
		messages, err := r.messagesWithText(unknown)
		if err != nil {
			return nil, 0, err
		}
		for _, p := range unknown {
			e.value[p.ID] = searchResult{true, messages[p.ID] != "", p.state}
		}
		for _, p := range batch {
			if searched++; e.value[p.ID].found {
				found = append(found, p)
			}
			if len(found) == enough {
				return found, searched, nil
			}
		}
		if unknown != nil && !deadline.IsZero() && time.Now().After(deadline) {
			break
		}
	}
	return found, searched, nil
}

// messagesWithText returns, by id, each conversation's first message with the filter's text.
func (r *visit) messagesWithText(plays []*play) (map[int64]string, error) {
	if len(plays) == 0 {
		return nil, nil
	}
	ids := make([]int64, len(plays))
	for i, p := range plays {
		ids[i] = p.ID
	}
	if r.inAudit {
		return r.store.SearchLogged(r.ctx, ids, r.filter.Text)
	}
	return r.store.Search(r.ctx, ids, r.filter.Text)
}

// excerpt returns the first match of text in message, between a little of its context.
func excerpt(message, text string) (parts [3]string) {
	lower := strings.Map(unicode.ToLower, message) // one character for each
	before, _, found := strings.Cut(lower, strings.ToLower(text))
	if !found || text == "" {
		return parts
	}
	all := []rune(message)
	start := len([]rune(before))
	end := start + len([]rune(text))
	from, to := max(start-maxExcerpt/4, 0), min(end+maxExcerpt/2, len(all))
	parts = [3]string{string(all[from:start]), string(all[start:end]), string(all[end:to])}
	if from > 0 {
		parts[0] = "…" + parts[0]
	}
	if to < len(all) {
		parts[2] += "…"
	}
	return parts
}
