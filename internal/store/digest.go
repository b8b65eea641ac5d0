package store

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// A digest packs a conversation's usage and the summaries of its turns, so that
// reports need read no turn. It is a list of roles, a list of turns, and then the
// names of the models that answered, up to its end:
//
//	role:  name, counts, dollars, dollars at risk
//	turn:  kind, score, hash of the answer, sizes, flags, a list of other scores
//	other: name, value
//
// A number is an unsigned varint, of its bits if it is a float. A list or a name
// starts with its length. Roles that used nothing are left out.

func counts(u *chat.Usage) [7]*int {
	return [...]*int{&u.Calls, &u.Metered, &u.Priced, &u.InputTokens, &u.CachedTokens, &u.CacheWriteTokens, &u.OutputTokens}
}

func sizes(s *transcript.TurnSummary) [4]*int32 {
	return [...]*int32{&s.Shards, &s.ReplyLen, &s.AnswerLen, &s.Millis}
}

func flags(s *transcript.TurnSummary) [9]*bool {
	return [...]*bool{
		&s.Graded, &s.CutOff, &s.Fixed, &s.UserFault, &s.Dropped, &s.MoreRoom,
		&s.CalledTools, &s.OverLimit, &s.ActedEarly,
	}
}

func encodeDigest(spend transcript.Spend, turns []transcript.TurnSummary, answeredBy ...string) []byte {
	b := make([]byte, 0, 48+20*len(turns))
	put := func(v uint64) { b = binary.AppendUvarint(b, v) }
	putName := func(name string) { put(uint64(len(name))); b = append(b, name...) }

	all := spend.Roles()
	roles := slices.DeleteFunc(all[:], func(r transcript.Role) bool { return *r.Usage == chat.Usage{} })
	put(uint64(len(roles)))
	for _, role := range roles {
		putName(role.Name)
		for _, n := range counts(role.Usage) {
			put(uint64(*n))
		}
		put(math.Float64bits(role.Usage.USD))
		put(math.Float64bits(role.Usage.AtRiskUSD))
	}
	put(uint64(len(turns)))
	for i := range turns {
		t := &turns[i]
		put(uint64(slices.Index(transcript.Kinds, t.Kind) + 1)) // 0 for none, or a log's own
		put(uint64(math.Float32bits(t.Score)))
		put(uint64(t.AnswerHash))
		for _, n := range sizes(t) {
			put(uint64(*n))
		}
		var bits uint64
		for i, set := range flags(t) {
			if *set {
				bits |= 1 << i
			}
		}
		put(bits)
		put(uint64(len(t.Others)))
		for _, other := range t.Others {
			putName(other.Name)
			put(uint64(math.Float32bits(other.Value)))
		}
	}
	for _, name := range answeredBy {
		putName(name)
	}
	return b
}

// decodeDigest sets the result's spend, and overwrites its summaries and names.
func (r *Result) decodeDigest(b []byte) error {
	d := digestReader{rest: b}
	r.Spend, r.Summaries = transcript.Spend{}, r.Summaries[:0]
	roles := r.Spend.Roles()
	for range d.length() {
		name := d.name()
		i := slices.IndexFunc(roles[:], func(r transcript.Role) bool { return r.Name == string(name) })
		if i < 0 {
			return errDamaged
		}
		d.usage(roles[i].Usage)
		roles[i].Usage.AtRiskUSD = math.Float64frombits(d.number())
	}
	for i := range d.length() {
		r.Summaries = append(r.Summaries, transcript.TurnSummary{})
		t := &r.Summaries[i]
		d.turn(t)
		for range d.length() {
			name := string(d.name())
			t.Others = append(t.Others, transcript.NamedValue{Name: name, Value: math.Float32frombits(uint32(d.number()))})
		}
	}
	for r.AnsweredBy = r.AnsweredBy[:0]; len(d.rest) > 0; {
		r.AnsweredBy = append(r.AnsweredBy, string(d.name()))
	}
	return d.err
}

var errDamaged = errors.New("a conversation's digest is damaged")

// A digestReader yields zeros once it has met an error.
type digestReader struct {
	rest []byte
	err  error
}

func (d *digestReader) number() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.rest, d.err = nil, errDamaged
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

// length reads the length of a list or name, of which each item takes a byte or more.
func (d *digestReader) length() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.rest, d.err = nil, errDamaged
		return 0
	}
	return int(n)
}

func (d *digestReader) name() (name []byte) {
	n := d.length()
	name, d.rest = d.rest[:n], d.rest[n:]
	return name
}

// usage reads the counts and the dollars.
func (d *digestReader) usage(u *chat.Usage) {
	for _, n := range counts(u) {
		*n = int(d.number())
	}
	u.USD = math.Float64frombits(d.number())
}

// turn reads a turn up to its flags.
func (d *digestReader) turn(t *transcript.TurnSummary) {
	if kind := d.number(); kind >= 1 && kind <= uint64(len(transcript.Kinds)) {
		t.Kind = transcript.Kinds[kind-1]
	}
	t.Score = math.Float32frombits(uint32(d.number()))
	t.AnswerHash = uint32(d.number())
	for _, n := range sizes(t) {
		*n = int32(d.number())
	}
	bits := d.number()
	for i, set := range flags(t) {
		*set = bits&(1<<i) != 0
	}
}
