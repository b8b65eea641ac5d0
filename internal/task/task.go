// Package task says what the turn loop needs of an instruction: its wording in
// each setting, a reader of replies, and a grader of answers.
package task

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Loader checks a record's fields and makes it playable. It does no I/O, and
// its errors come from [data.Record.Errorf].
type Loader func(rec *data.Record) (Problem, error)

// A Problem is one instruction, ready to play. It is safe for concurrent use.
type Problem interface {
	Record() *data.Record
	Traits() Traits

	// System is the system prompt, or empty. It never hints at later turns.
	System() string
	// Full is the original request.
	Full() string
	// Turn is the message that reveals the given shards, by index, as one turn.
	Turn(shards []int) string
	// Concat is the one message that holds the given shards, in that order.
	Concat(shards []int) string

	// Read classifies a reply, whose reasoning has been removed, and extracts
	// its answer. It never uses the gold answer to choose among candidates.
	Read(reply string) Reading
	// Grade scores an answer that Read or a judge extracted. A wrong, crashing
	// or slow answer is a score with a reason; an error means that grading failed.
	Grade(ctx context.Context, env Env, answer string) (Verdict, error)
	// Check finds what would keep the problem from being graded rightly, such
	// as a missing database or a gold answer that fails. It calls no model.
	Check(ctx context.Context, env Env) (warnings []string, err error)
}

// Traits are what a problem asks of the turn loop.
type Traits struct {
	Scripted    bool // its turns are sent as they are, in order, even with a model user
	PlayAll     bool // a right answer does not end the conversation early
	GradeLast   bool // only the last turn is graded
	EveryReply  bool // a reply with no answer scores 0, and leaves no earlier score standing
	GradeByLLM  bool // grading an attempt calls the judge, once
	GradeIsSlow bool // grading starts a process or runs a query
	ChecksOnly  bool // no reply is searched for an answer; it is a [Checker], whose score is all
	ChecksByLLM bool // to check a turn, or the end, may call the judge once
	Challenged  bool // it is a benchmark's question, and the user disputes a right answer

	// MoreQuestions is the most calls of the judge, beyond those above, for one turn.
	MoreQuestions int

	Tools    ToolTraits
	Sampling Sampling // of a benchmark, for a run that sets none

	// Answer tells a judge what to extract from a reply, such as "the final
	// number". It is empty if every reply is an attempt as it stands.
	Answer string

	Revisions Revisions // the same for every problem of a task
}

// Sampling says how replies are drawn. What is nil is left to the model.
type Sampling struct {
	Temperature, TopP *float64
	MaxTokens         int
}

// Revisions count the changes to a task since it was first released.
type Revisions struct {
	Wording int // of its messages; raising it starts new conversations
	Grading int // of Read and Grade; raising it scores the stored ones again
}

// Env is what graders need from outside a record. The zero value is the default.
type Env struct {
	Judges        []Judge       // none, one, or a jury; package judge asks them
	Databases     string        // the folder of the database task's files
	SQLTimeout    time.Duration // for one query
	UnsafeCode    bool          // run code even with no sandbox
	AllowCommands bool          // run command checks and MCP servers

	// Conversation returns the system prompt and all messages before the reply
	// that is graded. It is nil where there is no reply, as in Check.
	Conversation func() []chat.Message
}

// A Judge is a model that is asked about replies.
type Judge struct {
	Name string
	chat.Model
}

// A Reading is what the rules make of a reply.
type Reading struct {
	Kind   transcript.Kind
	Answer string // of an Attempt; where it can be, a substring of the reply
	// Sure is earned by a form that the rules know, or by a reply that holds the
	// right answer in no form. Finding nothing odd is not enough.
	Sure bool
}

// A Verdict is the score of an answer, from 0 to 1, and the reason for it.
type Verdict struct {
	Score float64
	Why   string

	// Unsure says that the score rests on a guess of the rules.
	Unsure bool
	// OnlyOmits says that the answer falls short only by what it leaves out, and
	// has no rival to that. It may then be a remark on an earlier answer, such as
	// "That still holds", and not a new one.
	OnlyOmits bool
}

// A CallReader is a Problem whose answer may come as native tool calls.
type CallReader interface {
	// ReadCalls is Read for a reply that has such calls, besides any text.
	ReadCalls(text string, calls []transcript.ToolCall) Reading
}

// An Admitter is a Problem that may ask for a question or a refusal. A judge
// never sees the checks, and so takes such a reply for no attempt.
type Admitter interface {
	// Admits reports whether the checks apply to a reply of the given kind.
	Admits(reply string, kind transcript.Kind) bool
}

// A Keyed is a Problem that may have a right answer, which a user can dispute.
type Keyed interface {
	HasRightAnswer() bool
}

// A Namer is a [Keyed] problem whose answer is short, such as a number or an option.
type Namer interface {
	// Names returns the possible answers that a text mentions, in order. Each has
	// one name, however it is written.
	Names(text string) []string
	// Rivals returns other answers that are as plausible as the given one, and that
	// Grade surely fails. Their form does not show whether the given one is right.
	Rivals(answer string) []string
}

// A Rater is a Problem of a benchmark, which has scores of its own.
type Rater interface {
	// RateTurn scores the last of the turns, whose reply is the model's.
	RateTurn(ctx context.Context, env Env, turns []transcript.Turn) ([]transcript.Score, error)
	// RateWhole scores a conversation whose turns are scored.
	RateWhole(turns []transcript.Turn) (transcript.Score, error)
}

// A Merger is a Problem whose answer has parts that a model may spread over
// several replies.
type Merger interface {
	// Merge returns one answer with the distinct parts of all the answers.
	Merge(answers []string) string
}

// A Citer is a Problem whose answers cite what the shards supplied.
type Citer interface {
	// Citations counts the answer's citations by the index of their shard.
	Citations(answer string) []int
}

// A Commander is a Problem whose grading runs programs that its record names.
type Commander interface {
	// Commands returns each program with its arguments.
	Commands() [][]string
}

// Plain words a record whose shards are sentences. Problems embed it.
type Plain struct{ Rec *data.Record }

// Record returns the problem's record.
func (p Plain) Record() *data.Record { return p.Rec }

// Turn returns the shards verbatim, one a line.
func (p Plain) Turn(shards []int) string {
	texts := make([]string, len(shards))
	for i, s := range shards {
		texts[i] = p.Rec.Shards[s].Text
	}
	return strings.Join(texts, "\n")
}

// Concat returns the shards as a bullet list.
func (p Plain) Concat(shards []int) string {
	var b strings.Builder
	b.WriteString("Here is my request. Take every point into account:")
	for _, i := range shards {
		s := p.Rec.Shards[i]
		if s.Assistant != "" {
			b.WriteString("\n- (You said: " + s.Assistant + ")")
		}
		b.WriteString("\n- " + s.Text)
	}
	return b.String()
}

// Quote returns s as a JSON string, so that a model's text cannot pass for
// part of the prompt around it.
func Quote(s string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}
