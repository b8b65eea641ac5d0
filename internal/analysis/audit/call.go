package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/store"
)

// CallMemo is the kind of the memos that hold an audit's paid calls. Their keys
// identify the requests, so that any audit can use the replies.
const CallMemo = "audit"

// A Charge is the part of such a memo that says who paid what.
type Charge struct {
	Run   string     `json:"run"`
	Model string     `json:"model"`
	Limit int        `json:"limit"` // on the reply's tokens
	Usage chat.Usage `json:"usage"`
}

// Charges returns all that an audit has paid for, in a fixed order.
func Charges(ctx context.Context, st *store.Store, run string) (own []Charge, err error) {
	all, err := store.Memos[Charge](ctx, st, CallMemo)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if all[key].Run == run {
			own = append(own, all[key])
		}
	}
	return own, err
}
