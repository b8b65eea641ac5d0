package dialog

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// jars asks for the sum of up to fourteen jars, of which two are needed.
func jars() *Request {
	total := func(v Values) (sum int) {
		for _, value := range v {
			sum += value.N
		}
		return sum
	}
	q := &Request{
		Name: "jars", Goal: []string{"add up my jars"}, Closing: []string{"done"}, Full: "Add {{.a}} and {{.b}}.",
		Remarks: strings.Fields("hm hmm hmmm hmmmm hmmmmm"),
		Answer:  func(v Values) string { return strconv.Itoa(total(v)) },
		Fields:  func(*gen.Random, string, Values, []Values) gen.Object { return gen.Object{} },
		SoFar:   func(_ *gen.Random, v Values) gen.Object { return gen.Object{"sum": total(v)} },
	}
	for i, letter := range "abcdefghijklmn" {
		name := string(letter)
		q.Facts = append(q.Facts, Fact{
			Name: name, Topic: "jar " + name, Values: Numbers(1, 20, 1), Optional: i > 1, Overturns: i == 13,
			Chat: []string{fmt.Sprintf("jar %s has {{.%[1]s}}", name)},
		})
	}
	q.Facts[2].Follows, q.Facts[2].FollowUp = "b", "the next has {{.c}}"
	q.Facts[4].Needs, q.Facts[5].Excludes = []string{"d"}, []string{"c"}
	return q
}

var (
	jarHas = regexp.MustCompile(`(?:jar (\w)|the next) has (\d+)`)
	topic  = regexp.MustCompile(`about jar (\w)`)
	digits = regexp.MustCompile(`\d+`)
)

// A listener follows a chat by its words alone.
type listener struct {
	jars, first map[string]int
	last        string // the jar of the latest message
}

func (l *listener) hear(t *testing.T, text string) {
	about, numbers := topic.FindStringSubmatch(text), digits.FindAllString(text, -1)
	switch has := jarHas.FindStringSubmatch(text); {
	case has != nil:
		if has[1] == "" {
			has[1] = string(l.last[0] + 1)
		}
		l.last = has[1]
		if l.jars[l.last], _ = strconv.Atoi(has[2]); l.first[l.last] == 0 {
			l.first[l.last] = l.jars[l.last]
		}
	case about != nil && strings.HasPrefix(text, "u"):
		l.last, l.jars[about[1]] = about[1], l.first[about[1]]
	case about != nil:
		delete(l.jars, about[1])
	case strings.Contains(text, "scratch") || strings.Contains(text, "ignore"):
		delete(l.jars, l.last)
	case len(numbers) == 2:
		old, _ := strconv.Atoi(numbers[0])
		next, _ := strconv.Atoi(numbers[1])
		if strings.Contains(text, ", not ") || strings.Contains(text, "instead") {
			old, next = next, old
		}
		if !strings.Contains(text, "earlier") && !strings.Contains(text, "before") {
			l.jars[l.last] = next
			return
		}
		found := 0
		for jar, n := range maps.Clone(l.jars) {
			if n == old {
				l.last, l.jars[jar], found = jar, next, found+1
			}
		}
		if found != 1 {
			t.Errorf("%q fits %d jars", text, found)
		}
	default:
		l.last = ""
	}
}

func (l *listener) sum() (sum int) {
	for _, n := range l.jars {
		sum += n
	}
	return sum
}

func TestAChatLeadsToTheValuesOfTheWholeRequest(t *testing.T) {
	q, lengths := jars(), map[int]int{}
	const draws = 1000
	for i := range draws {
		in := q.Draw(gen.NewRandom(fmt.Sprint(i)), i%gen.MaxDifficulty+1)
		l, shards := &listener{jars: map[string]int{}, first: map[string]int{}}, in.Fields["shards"].([]gen.Object)
		for j, shard := range shards {
			l.hear(t, shard["shard"].(string))
			whole := l.jars["a"] > 0 && l.jars["b"] > 0
			soFar, _ := shard["so_far"].(gen.Object)
			if whole == (shard["lacks"] != nil) || whole && j < len(shards)-1 && soFar["sum"] != l.sum() {
				t.Fatalf("after message %d the jars are %v, in %v", j+1, l.jars, shards)
			}
		}
		v := in.Values
		if strconv.Itoa(l.sum()) != q.Answer(v) || v.Has("e") && !v.Has("d") || v.Has("f") && v.Has("c") {
			t.Fatalf("the jars are %v and the values %v, after %v", l.jars, v, shards)
		}
		lengths[len(shards)]++
	}
	for n := 4; n <= 25; n++ {
		if lengths[n] == 0 || lengths[n] > draws/8 || len(lengths) != 22 {
			t.Fatalf("want every length from 4 to 25, and no typical one; got %v", lengths)
		}
	}
}
