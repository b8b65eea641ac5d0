package store

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A digest is a conversation's spend and marks as unsigned varints, in the
// order of the functions below. It spares reports from reading any turn.

func roles(s *transcript.Spend) [3]*chat.Usage { return [...]*chat.Usage{&s.Model, &s.User, &s.Judge} }

func counts(u *chat.Usage) [7]*int {
	return [...]*int{&u.Calls, &u.Metered, &u.Priced, &u.InputTokens, &u.CachedTokens, &u.CacheWriteTokens, &u.OutputTokens}
}

func sizes(m *transcript.Mark) [4]*int32 {
	return [...]*int32{&m.Shards, &m.ReplyLen, &m.AnswerLen, &m.Millis}
}

func flags(m *transcript.Mark) [5]*bool {
	return [...]*bool{&m.Graded, &m.CutOff, &m.Fixed, &m.UserFault, &m.Dropped}
}

func encodeDigest(spend transcript.Spend, marks []transcript.Mark) []byte {
	b := make([]byte, 0, 40+20*len(marks))
	put := func(v uint64) { b = binary.AppendUvarint(b, v) }
	for _, u := range roles(&spend) {
		for _, n := range counts(u) {
			put(uint64(*n))
		}
		put(math.Float64bits(u.USD))
	}
	put(uint64(len(marks)))
	for _, m := range marks {
		put(uint64(slices.Index(task.Kinds, m.Kind) + 1)) // 0 for an imported kind that is not ours
		put(uint64(math.Float32bits(m.Score)))
		put(uint64(m.AnswerHash))
		for _, n := range sizes(&m) {
			put(uint64(*n))
		}
		var bits uint64
		for i, set := range flags(&m) {
			if *set {
				bits |= 1 << i
			}
		}
		put(bits)
	}
	if spend.Total().AtRiskUSD > 0 { // which is rare
		for _, u := range roles(&spend) {
			put(math.Float64bits(u.AtRiskUSD))
		}
	}
	return b
}

// decodeDigest sets the result's spend, and overwrites its marks.
func (r *Result) decodeDigest(b []byte) (err error) {
	r.Spend = transcript.Spend{}
	get := func() uint64 {
		v, n := binary.Uvarint(b)
		if n <= 0 {
			err = errors.New("a conversation's digest is damaged")
			return 0
		}
		b = b[n:]
		return v
	}
	for _, u := range roles(&r.Spend) {
		for _, n := range counts(u) {
			*n = int(get())
		}
		u.USD = math.Float64frombits(get())
	}
	count := get()
	r.Marks = r.Marks[:0]
	for i := range min(count, uint64(len(b))) {
		r.Marks = append(r.Marks, transcript.Mark{})
		m := &r.Marks[i]
		if kind := get(); kind >= 1 && kind <= uint64(len(task.Kinds)) {
			m.Kind = task.Kinds[kind-1]
		}
		m.Score = math.Float32frombits(uint32(get()))
		m.AnswerHash = uint32(get())
		for _, n := range sizes(m) {
			*n = int32(get())
		}
		bits := get()
		for i, set := range flags(m) {
			*set = bits&(1<<i) != 0
		}
	}
	if len(b) > 0 {
		for _, u := range roles(&r.Spend) {
			u.AtRiskUSD = math.Float64frombits(get())
		}
	}
	return err
}
