package transcript

import (
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
)

// A Mark is a graded turn without its text: enough to analyse a whole study
// without reading it.
type Mark struct {
	Kind       task.Kind
	Score      float32 // if Graded
	Shards     int32   // revealed in this turn
	ReplyLen   int32   // in characters
	AnswerLen  int32   // in characters
	AnswerHash uint32  // equal for answers that differ at most in spacing
	Millis     int32

	Graded    bool
	CutOff    bool
	Fixed     bool
	UserFault bool
	Dropped   bool // the model refused a setting of the request
}

// Marks returns a mark for each graded turn that counts.
func (c *Conversation) Marks() []Mark {
	var marks []Mark
	for _, t := range c.Counted() {
		if t.Reply == nil || t.Grade == nil {
			break
		}
		m := Mark{
			Kind:       t.Grade.Kind,
			Shards:     int32(len(t.Shards)),
			ReplyLen:   int32(utf8.RuneCountInString(t.Reply.Text)),
			AnswerLen:  int32(utf8.RuneCountInString(t.Grade.Answer)),
			AnswerHash: crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(t.Grade.Answer), " "))),
			Millis:     int32(t.Reply.Millis),
			CutOff:     t.Reply.Finish == chat.CutOff,
			Fixed:      t.Reply.Fixed,
			UserFault:  t.UserFault != "",
			Dropped:    len(t.Reply.Dropped) > 0,
		}
		if t.Grade.Score != nil {
			m.Graded, m.Score = true, float32(*t.Grade.Score)
		}
		marks = append(marks, m)
	}
	return marks
}
