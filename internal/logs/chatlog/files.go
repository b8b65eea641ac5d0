package chatlog

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	logName    = lazyre.New(`(?i)\.(json|jsonl|ndjson)(\.gz)?$`)
	exportName = lazyre.New(`(?i)^conversations[-_]?\d*\.json$`)
	// exportExtra matches what else a ChatGPT export has at its top.
	exportExtra = lazyre.New(`^(chat\.html|(user|message_feedback|shared_conversations)\.json)$`)
)

func errTooLarge(name string) error {
	return fmt.Errorf("%s: holds more than %d GiB, the limit for one file; split it", name, maxFile>>30)
}

// listFiles returns each file at the paths once, with folders replaced by their logs.
func listFiles(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, root := range paths {
		found, err := filesAt(root)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if info, err := os.Stat(file); err == nil && info.Size() > maxFile && !isZipName(file) {
				return nil, errTooLarge(file)
			}
			if abs, _ := filepath.Abs(file); !seen[abs] {
				seen[abs], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

func isZipName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".zip") }

func filesAt(root string) ([]string, error) {
	info, err := os.Stat(root)
	switch {
	case root == "-" || err == nil && !info.IsDir():
		return []string{root}, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file or folder %s", root)
	case err != nil:
		return nil, err
	}
	var names []string
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	if names = logsAmong(names); len(names) == 0 {
		return nil, fmt.Errorf("the folder %s holds no .json or .jsonl file", root)
	}
	for i, name := range names {
		names[i] = filepath.Join(root, name)
	}
	return names, nil
}

// logsAmong picks the logs from the names in a folder or ZIP file. Of the JSON
// files of a ChatGPT export, those are only conversations.json and its shards.
func logsAmong(names []string) []string {
	hasChats, hasExtras := map[string]bool{}, map[string]bool{} // by folder
	for _, name := range names {
		dir, base := path.Dir(name), path.Base(name)
		hasChats[dir] = hasChats[dir] || exportName().MatchString(base)
		hasExtras[dir] = hasExtras[dir] || exportExtra().MatchString(base)
	}
	inExport := func(name string) bool {
		for dir := path.Dir(name); dir != name; name, dir = dir, path.Dir(dir) {
			if hasChats[dir] && hasExtras[dir] {
				return true
			}
		}
		return false
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !logName().MatchString(name) || strings.Contains("/"+path.Clean(name), "/.") ||
			path.Ext(name) == ".json" && !exportName().MatchString(path.Base(name)) && inExport(name)
	})
}

// openFile passes read a splitter for the file, or for each log in it if it is a ZIP file.
func openFile(name string, read func(*splitter) error) error {
	if name == "-" {
		return openText("stdin", os.Stdin, read)
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	var magic [2]byte
	if _, err := f.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "PK" {
		return openZip(name, read)
	}
	return openText(name, f, read)
}

func openZip(name string, read func(*splitter) error) error {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return fmt.Errorf("%s: %w; it may have been cut short", name, err)
	}
	defer archive.Close()

	var names []string
	files := map[string]*zip.File{}
	for _, f := range archive.File {
		names, files[f.Name] = append(names, f.Name), f
	}
	slices.Sort(names)
	if names = logsAmong(slices.Compact(names)); len(names) == 0 {
		return fmt.Errorf("%s: holds no conversations.json, nor any other .json or .jsonl file", name)
	}
	var size uint64 // package zip fails a file that is larger than it claims
	for _, inner := range names {
		if size += min(files[inner].UncompressedSize64, maxFile+1); size > maxFile {
			return errTooLarge(name)
		}
	}
	for _, inner := range names {
		r, err := files[inner].Open()
		if err != nil {
			return fmt.Errorf("%s/%s: %w", name, inner, err)
		}
		err = openText(name+"/"+inner, r, read)
		r.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// openText undoes gzip and UTF-16.
func openText(name string, r io.Reader, read func(*splitter) error) error {
	text := bufio.NewReader(r)
	begins := func(prefix string) bool {
		head, _ := text.Peek(len(prefix)) // the splitter meets any error again
		return string(head) == prefix
	}
	if begins("\x1f\x8b") {
		unpacked, err := gzip.NewReader(text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		text = bufio.NewReader(unpacked)
	}
	if begins("PK\x03\x04") {
		return fmt.Errorf("%s: a ZIP file cannot be read as a stream; give its path", name)
	}
	if begins("\xff\xfe") || begins("\xfe\xff") {
		text = bufio.NewReader(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	}
	if head, _ := text.Peek(64); bytes.IndexByte(head, 0) >= 0 {
		return fmt.Errorf("%s: has NUL bytes, so it is no text; want JSON or JSON Lines saved as UTF-8", name)
	}
	return read(newSplitter(name, text))
}
