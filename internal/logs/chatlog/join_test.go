package chatlog_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/logs/chatlog"
)

// request returns a line whose messages are the user's and the assistant's in turn.
func request(fields string, texts ...string) string {
	var messages []string
	for i, text := range texts {
		messages = append(messages, fmt.Sprintf(`{"role":%q,"content":%q}`, []string{"user", "assistant"}[i%2], text))
	}
	return fmt.Sprintf(`{%s"messages":[%s]}`+"\n", fields, strings.Join(messages, ","))
}

func TestJoining(t *testing.T) {
	const session = `"conversation_id":"s",`
	long := strings.Repeat("x", 200)
	for name, c := range map[string]struct {
		log     string
		want    []string
		retries int
	}{
		"requests without their replies": {
			log:  request("", "a") + request("", "a", "A", "b") + request("", "a", "A", "b", "B", "c"),
			want: []string{"f:3: a > A | b > B | c"},
		},
		"two who open alike": {
			log:  request("", "a", "A") + request("", "a", "A") + request("", "a", "A", "b", "B"),
			want: []string{"f:3: a > A | b > B", "f:2: a > A"},
		},
		"different ids": {
			log:  request(`"id":1,`, "a", "A") + request(`"id":2,`, "a", "A", "b", "B"),
			want: []string{"1: a > A", "2: a > A | b > B"},
		},
		"different users": {
			log:  request(`"user":"x",`, "a", "A") + request(`"user":"y",`, "a", "A", "b", "B"),
			want: []string{"f:1: a > A", "f:2: a > A | b > B"},
		},
		"different system prompts": {
			log:  request(`"system":"x",`, "a", "A") + request(`"system":"y",`, "a", "A", "b", "B"),
			want: []string{"f:1: a > A", "f:2: a > A | b > B"},
		},
		"a system prompt that changes": {
			log:  request(`"system":"9:00",`, "a", long) + request(`"system":"9:01",`, "a", long, "b", "B"),
			want: []string{"f:2: a > " + long + " | b > B"},
		},
		"ids of requests": {
			log:  request(`"id":"1","response":"A",`, "a") + request(`"id":"2","response":"B",`, "a", "A", "b"),
			want: []string{"2: a > A | b > B"},
		},
		"one id for two conversations": {
			log:  request(`"id":1,`, "a", "A") + request(`"id":1,`, "b", "B"),
			want: []string{"1: a > A", "1#2: b > B"},
		},
		"a failed request": {
			log: request("", "a", "A") + strings.Repeat(request(`"response":{"error":"busy"},`, "a", "A", "b"), 2) +
				request("", "a", "A", "b", "B"),
			want: []string{"f:4: a > A | b > B"},
		},
		"a reply made again": {
			log: request("", "a", "A") + request("", "a", "A", "b", "bad") + request("", "a", "A", "b", "B") +
				request("", "a", "A", "b", "B", "c", "C"),
			want: []string{"f:4: a > A | b > B | c > C"}, retries: 1,
		},
		"the first reply is kept after all": {
			log:  request(session, "a", "A") + request(session, "a", "bad") + request(session, "a", "A", "b", "B"),
			want: []string{"s: a > A | b > B"}, retries: 1,
		},
		"an edited message": {
			log:  request(session, "a", "A") + request(session, "a", "A", "b", "B") + request(session, "a", "A", "c", "C"),
			want: []string{"s: a > A | b > B", "s#2: a > A | c > C"},
		},
		"only the last turns": {
			log: request(session, "a", "A") + request(session, "a", "A", "b", "B") +
				request(session, "b", "B", "c", "C") + request(session, "c", "C", "d", "D"),
			want: []string{"s: a > A | b > B | c > C | d > D"},
		},
		"only the new message, out of order, and a call on the side": {
			log: request(session+`"time":2,`, "b", "B") + request(session+`"time":1,`, "a", "A") +
				request(session+`"system":"Give a title.",`, "t", "T") + request(session+`"time":3,`, "b", "C"),
			want: []string{"s: a > A | b > B | b > C", "s#2: t > T"},
		},
		"newest first, with times as Python and SQL write them": {
			log: request(session+`"time":"2031-05-01 09:00:03+00",`, "c", "C") +
				request(session+`"time":"2031-05-01 09:00:02,5",`, "b", "B") + request(session+`"time":"2031-05-01T09:00:01.25",`, "a", "A"),
			want: []string{"s: a > A | b > B | c > C"},
		},
		"a new chat in one session": {
			log:  request(session, "a", "A", "b", "B") + request(session, "c", "C"),
			want: []string{"s: a > A | b > B", "s#2: c > C"},
		},
		"calls dropped from the history": {
			log: `[{"role":"user","content":"a"},{"role":"assistant","function_call":{"name":"f"}},` +
				`{"role":"function","content":"F"},{"role":"assistant","content":"A"}]` + "\n" + request("", "a", "A", "b", "B"),
			want: []string{"f:2: a > f({})=F > A | b > B"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := readText(t, c.log)
			r.check(t, c.want)
			if r.all[0].Retries != c.retries {
				t.Errorf("%d retries, want %d", r.all[0].Retries, c.retries)
			}
		})
	}
}

// The conversations have so few words that many open alike, or are the same.
func TestRequestsInAnyOrderGiveTheirConversations(t *testing.T) {
	dir := t.TempDir()
	files := []string{filepath.Join(dir, "1"), filepath.Join(dir, "2")}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var lines, want, got []string
		for range 2 + random.IntN(7) {
			var texts, turns []string
			for range 1 + random.IntN(4) {
				exchange := [][]string{{"a", "A"}, {"a", "B"}, {"b", "A"}}[random.IntN(3)]
				texts, turns = append(texts, exchange...), append(turns, strings.Join(exchange, " > "))
				lines = append(lines, request("", texts...))
			}
			want = append(want, ": "+strings.Join(turns, " | "))
		}
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		write(t, files[0], strings.Join(lines[:len(lines)/2], ""))
		write(t, files[1], strings.Join(lines[len(lines)/2:], ""))
		for _, c := range read(files...).all {
			c.ID = ""
			got = append(got, outline(c))
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

// BenchmarkRead reads 10,000 conversations of four requests each, interleaved.
func BenchmarkRead(b *testing.B) {
	var log strings.Builder
	for turns := 1; turns <= 4; turns++ {
		for i := range 10_000 {
			exchange := []string{fmt.Sprint("Where is order ", i, "?"), strings.Repeat("It is on its way. ", 20)}
			log.WriteString(request("", slices.Repeat(exchange, turns)...))
		}
	}
	file := filepath.Join(b.TempDir(), "log")
	write(b, file, log.String())
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		err := chatlog.Read(context.Background(), []string{file}, func(chatlog.Conversation) error { return nil },
			func(err error) { b.Fatal(err) })
		if err != nil {
			b.Fatal(err)
		}
	}
}
