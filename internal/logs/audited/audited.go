// Package audited writes the conversations of an audit as JSON Lines: as scripts
// that test for its findings, or flat, for a data frame.
package audited

import (
	"context"
	"encoding/json"
	"io"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/store"
)

// A Format returns the lines of one conversation.
type Format func(*store.Logged) []any

// Options say what is exported.
type Options struct {
	Split    data.Split
	Unmasked bool
	Findings bool // only conversations that have one
}

// Export writes an audit's conversations, and returns the number of lines. A format
// sees only masked text, unless the options say otherwise.
func Export(ctx context.Context, w io.Writer, st *store.Store, run store.Run, format Format, o Options) (lines int, err error) {
	var ids []int64
	err = st.EachLogged(ctx, run, func(c *store.Logged) {
		if !o.Findings || len(c.Findings()) > 0 {
			ids = append(ids, c.ID)
		}
	})
	if err != nil {
		return 0, err
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	var names masker // one for all ids, so that they stay apart
	for _, id := range ids {
		c, err := st.Logged(ctx, run, id)
		if err != nil {
			return lines, err
		}
		if !o.Unmasked {
			names.text(&c.Origin, &c.Place)
			new(masker).conversation(c)
		}
		if !o.Split.Holds("", c.Origin) {
			continue
		}
		for _, line := range format(c) {
			if err := out.Encode(line); err != nil {
				return lines, err
			}
			lines++
		}
	}
	return lines, nil
}
