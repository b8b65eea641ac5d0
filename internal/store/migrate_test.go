package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/internal/testkit"
)

// What a migrated store holds is tested through the command line.

func format1Store(t *testing.T) string {
	old, err := os.ReadFile(filepath.Join(testkit.Root(t), "cmd/astray/testdata/format-1.db"))
	must(t, err)
	path := filepath.Join(t.TempDir(), "old.db")
	must(t, os.WriteFile(path, old, 0o644))
	return path
}

func lines(t *testing.T, s *Store, query string) []string {
	all, err := collect(t.Context(), s, func(rows *sql.Rows) (line string, err error) {
		err = rows.Scan(&line)
		return line, err
	}, query)
	must(t, err)
	return all
}

func TestAMigratedStoreHasTheTablesOfANewOneAndItsOldHashes(t *testing.T) {
	const (
		tables = `SELECT concat_ws(' ', t.name, c.name, c.type, c."notnull", c.pk)
			FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'
			UNION ALL SELECT concat_ws(' ', i.name, c.name) FROM sqlite_schema i, pragma_index_info(i.name) c WHERE i.type = 'index'
			UNION ALL SELECT "table" FROM pragma_foreign_key_check
			ORDER BY 1`
		hashes = `SELECT id || hash FROM conditions UNION ALL SELECT id || hash FROM instructions`
	)
	path := format1Store(t)
	old, _, err := openAs(t.Context(), path, "mode=ro&immutable=1")
	must(t, err)
	oldHashes := lines(t, old, hashes)
	must(t, old.Close())

	migrated, err := Create(t.Context(), path)
	must(t, err)
	defer migrated.Close()
	fresh, _, _ := newCell(t, 1)
	diff := cmp.Diff(lines(t, fresh.Store, tables), lines(t, migrated.Store, tables))
	if diff += cmp.Diff(oldHashes, lines(t, migrated.Store, hashes)); diff != "" {
		t.Error(diff)
	}
}

// A copy of the store's files is what a kill at that moment would leave.
func TestAKillInTheMiddleOfAMigrationHarmsNothing(t *testing.T) {
	path, killed := format1Store(t), filepath.Join(t.TempDir(), "killed")
	errLate := errors.New("a late failure")
	upgrade := migrations[0]
	defer func() { migrations[0] = upgrade }()
	migrations[0] = func(ctx context.Context, tx *tx) error {
		must(t, tx.script("PRAGMA cache_size = 1")) // so that changed pages reach the disk
		must(t, upgrade(ctx, tx))
		must(t, os.CopyFS(killed, os.DirFS(filepath.Dir(path))))
		return errLate
	}
	if _, err := Create(t.Context(), path); !errors.Is(err, errLate) {
		t.Fatal(err)
	}
	migrations[0] = upgrade
	killed = filepath.Join(killed, "old.db")
	if !hasLog(killed) {
		t.Fatal("the migration had written nothing yet")
	}

	const turns = `SELECT turn FROM turns UNION ALL SELECT hex(digest) FROM conversations UNION ALL SELECT value FROM memos`
	unharmed, _, err := openAs(t.Context(), format1Store(t), "mode=rw")
	must(t, err)
	defer unharmed.Close()
	for _, path := range []string{path, killed} {
		s, format, err := openAs(t.Context(), path, "mode=rw")
		must(t, err)
		if diff := cmp.Diff(lines(t, unharmed, turns), lines(t, s, turns)); diff != "" || format != 1 {
			t.Errorf("%s has format %d:\n%s", path, format, diff)
		}
		must(t, s.Close())
		w, err := Create(t.Context(), path)
		must(t, err)
		must(t, w.Close())
	}
}
