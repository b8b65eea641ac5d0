package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/sys/download"
	"github.com/astray-eval/astray/internal/task/database"
)

// Paper is the name of the data set of "LLMs Get Lost In Multi-Turn Conversation".
const Paper = "lic"

// The terms of that data set.
const (
	PaperLicence = "CDLA-Permissive-2.0"
	PaperCite    = `Laban, Hayashi, Zhou and Neville 2025, "LLMs Get Lost In Multi-Turn Conversation"`
)

const (
	paperRevision = "b6b71f418423c61cef0f439c610a4a655cc0e2d5"
	paperFile     = "lost_in_conversation.json"
)

func paperPath() (string, error) { return cachedir.Path("data", paperRevision, paperFile) }

// PaperPulled reports whether the paper's data set is in the cache.
func PaperPulled() bool {
	_, err := pulled()
	return err == nil
}

// pulled returns the path of the paper's data set, if it has been downloaded.
func pulled() (string, error) {
	path, err := paperPath()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		return "", errors.New(`the paper's data set is not in the cache; get it with "astray data pull"`)
	}
	return path, nil
}

// Pull downloads the paper's data set, or copies it from a folder, unless it is in the
// cache, and returns its path. The file appears only once it has been read as records.
func Pull(ctx context.Context, from string, progress io.Writer) (string, error) {
	path, err := paperPath()
	if err != nil {
		return "", err
	}
	if from != "" {
		return path, download.Once(ctx, path, progress, func(partial string) error {
			return copyPaper(filepath.Join(from, paperFile), partial)
		})
	}
	hub := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	url := hub + "/datasets/microsoft/lost_in_conversation/resolve/" + paperRevision + "/" + paperFile
	err = download.Once(ctx, path, progress, func(partial string) error {
		fetched := partial + ".json"
		defer os.Remove(fetched)
		if err := download.Get(ctx, download.File{URL: url, Path: fetched}, progress); err != nil {
			return err
		}
		if records, err := file.Load(fetched); len(records) == 0 {
			return fmt.Errorf("what the server sent is not the data set: %w", cmp.Or(err, errors.New("no records")))
		}
		return os.Rename(fetched, partial)
	})
	if err != nil {
		return "", fmt.Errorf("%w; try again, or get %s by other means and save it as %s", err, url, path)
	}
	return path, nil
}

func copyPaper(from, to string) error {
	if records, err := file.Load(from); len(records) == 0 {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}

// absentDatabases returns the records to leave out, and says so: the paper's
// database records, if they came unasked and none has its database. If only some
// lack theirs, the installation is at fault, and that is an error.
func (s *Set) absentDatabases(findings []Finding) map[*data.Record]bool {
	paper, err := paperPath()
	if !s.optionalDatabases || err != nil {
		return nil
	}
	absent := make(map[*data.Record]bool)
	var cause error
	for i, p := range s.Problems {
		if rec := p.Record(); rec.Task == "database" && rec.Pos.File == paper {
			if cause = findings[i].Err; !errors.Is(cause, database.ErrNoDatabase) {
				return nil
			}
			absent[rec] = true
		}
	}
	if placed, ok := errors.AsType[*data.Error](cause); ok {
		cause = placed.Err
	}
	if cause != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the database task is left out: %v", cause))
	}
	return absent
}
