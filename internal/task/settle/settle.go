// Package settle says which of the programs, queries or calls in a reply the
// reply settles on. It serves the tasks whose answers are set off from prose.
// For every task, it finds where a model went on to invent the next turn.
//
// Its cues are English, and only improve a guess: no reading that rests on one
// is sure.
package settle

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/prose"
)

// A Role is what the words before a candidate make of it.
type Role uint32

// The roles. Where words give several, the later in this list wins.
const (
	Plain    Role = 0         // nothing sets it apart
	Variant  Role = 1 << iota // it is offered besides the answer
	Rejected                  // it shows a mistake, or what the answer replaces
	Final                     // it replaces what came before

	compared // wins over Final, since "before the fix" names a fix too
	unchanged
)

var cues = prose.NewLexicon(map[Role]string{
	Variant: `^if|or|optionally|otherwise|bonus, alternatively|alternative|alternate|variant|variation|equivalently,
		another way|approach|option|version|solution|method, could|can|might also, in case, ^should you`,
	Rejected: `buggy|wrong|incorrect|incorrectly|broken|flawed|faulty|naive|bad|mistake|pitfall|tempting|counterexample,
		counter example, ^avoid|unlike|don't|never, ^do not, not to, would|will|which fail|fails|break|breaks,
		not|won't|doesn't|wouldn't work, earlier|previous|original|old version|code|query|attempt|one|call|function,
		had before|earlier`,
	Final: `fixed|corrected|revised|updated|improved|final|finally|better, the|a correct|right|fix,
		^actually|wait|no|oops, to fix, should be, i meant, it all together, this instead`,
	compared:  `for|by|in comparison|contrast|reference, compare with|this|that|it, before the|my|this fix|change`,
	unchanged: `still works|stands|holds|applies|valid|correct|right|fine, unchanged, no change|changes, stays|remains`,
})

// RoleAfter returns the role of a candidate that follows lead, which is the
// text since the candidate before it. The last sentence of lead decides.
func RoleAfter(lead string) Role {
	const maxLead = 600
	var found Role
	for _, s := range slices.Backward(prose.Split(withoutFences(lead[max(0, len(lead)-maxLead):]))) {
		if len(s.Words) > 0 {
			found = cues.In(s.Words)
			break
		}
	}
	switch {
	case found&compared != 0:
		return Rejected
	case found&Final != 0:
		return Final
	case found&Rejected != 0:
		return Rejected
	}
	return found & Variant
}

// withoutFences drops each fence, and the rest of its line.
func withoutFences(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "```")
		line, _, _ = strings.Cut(line, "~~~")
		b.WriteString(line + "\n")
	}
	return b.String()
}

// Aside reports whether a candidate in role r leaves an earlier one standing.
func (r Role) Aside(earlier Role) bool {
	return r == Rejected || r == Variant && earlier != Rejected
}

// Confirms reports whether a reply says that what it quotes is unchanged.
func Confirms(reply string) bool { return cues.In(prose.Words(prose.Tail(reply)))&unchanged != 0 }
