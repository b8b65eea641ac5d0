package sofar

import (
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task/actions/pycall"
	"github.com/astray-eval/astray/internal/task/database/sqlbox"
)

// callValues returns the strings and numbers in a list of calls, up to any that cannot be read.
func callValues(list string) (values []value) {
	var add func(place string, v pycall.Value)
	add = func(place string, v pycall.Value) {
		if v.Kind == pycall.String || v.Kind == pycall.Int || v.Kind == pycall.Float {
			values = append(values, value{place, v.Text})
		}
		for _, item := range v.Items {
			add(place, item)
		}
	}
	for {
		list = strings.TrimLeft(list, "[, \t\r\n")
		if name := pycall.NameLen(list); name == 0 || !strings.HasPrefix(list[name:], "(") {
			return values
		}
		call, n, err := pycall.Parse(list)
		if err != nil {
			return values
		}
		for _, arg := range call.Args {
			add(call.Name+" "+arg.Name, arg.Value)
		}
		list = list[n:]
	}
}

// referenceCallValues returns the values that a record of the task actions accepts.
// Those of optional parameters have no place, since a call may spell out a default.
func referenceCallValues(rec *data.Record) (values []value) {
	var f struct {
		Functions []struct {
			Name       string
			Parameters struct{ Required []string }
		} `json:"function"`
		Reference []map[string]map[string]any `json:"reference_answer"`
	}
	_ = rec.Decode(&f) // the task has decoded these
	var add func(place string, v any)
	add = func(place string, v any) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				add(place, item)
			}
		case map[string]any:
			for _, item := range v {
				add(place, item)
			}
		case float64:
			values = append(values, value{place, strconv.FormatFloat(v, 'f', -1, 64)})
		case string:
			values = append(values, value{place, v})
		}
	}
	for _, function := range f.Functions {
		for _, call := range f.Reference {
			for name, accepted := range call[function.Name] {
				if slices.Contains(function.Parameters.Required, name) {
					add(function.Name+" "+name, accepted)
				} else {
					add("", accepted)
				}
			}
		}
	}
	return values
}

// queryValues returns the literals that a query compares with, and its limit.
func queryValues(query string) (values []value) {
	place, compares := "", false
	for t := range sqlbox.Tokens(query) {
		switch c := t.Text[0]; {
		case t.Is("=", "<", ">", "!", "like", "in", "between"):
			compares = true
		case t.Is("limit"):
			place, compares = "limit", true
		case c == '\'' || '0' <= c && c <= '9':
			if compares {
				values = append(values, value{place, strings.Trim(t.Text, "'")})
			}
			compares = false
		case t.Is("(", "not"):
		case sqlbox.IsWordByte(c):
			place, compares = strings.ToLower(t.Text), false
		default:
			compares = false
		}
	}
	return values
}

func referenceQueryValues(rec *data.Record) []value {
	var f struct {
		Reference string `json:"reference_sql"`
	}
	_ = rec.Decode(&f) // the task has decoded it
	return queryValues(f.Reference)
}
