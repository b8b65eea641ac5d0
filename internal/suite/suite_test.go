package suite

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/astray-eval/astray/internal/dataset"
)

// published holds the digest of each version of a suite. Stored runs name their
// data by that version, so never edit a line: raise the version and add one.
var published = map[string]string{
	"demo@v1":  "7e6f718d6980c72e9ba0a382",
	"traps@v1": "05f0ce617ab400b270ec37d0",
}

// digest covers a suite's default records, and more of them from another seed.
func digest(t *testing.T, name string) string {
	t.Helper()
	h := sha256.New()
	for _, o := range []Options{{}, {Seed: 7, Count: 120}} {
		err := Each(name, o, func(r *dataset.Record) error {
			_, err := fmt.Fprintf(h, "%s\n", r.Raw)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:12])
}

func TestRecordsChangeOnlyWithTheVersion(t *testing.T) {
	for _, name := range []string{"demo", "traps"} {
		version := fmt.Sprintf("%s@v%d", name, Version(name))
		if got := digest(t, name); got != published[version] {
			t.Errorf("%s has the digest %q, but was published as %q; undo the change, or raise the version", version, got, published[version])
		}
	}
}
