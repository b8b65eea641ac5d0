package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/sys/download"
)

const (
	listTimeout = 2 * time.Minute
	maxListing  = 16 << 20
)

// A hub is one repository on Hugging Face, or on the mirror at $HF_ENDPOINT.
type hub struct {
	endpoint string
	repo     string
	header   http.Header
	progress io.Writer
}

func newHub(repo string, progress io.Writer) *hub {
	header := http.Header{"User-Agent": {"astray"}}
	if token := hubToken(); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	return &hub{endpoint, repo, header, progress}
}

// A hubFile is an entry in a repository's listing.
type hubFile struct {
	Type string
	Path string
	Size int64
	OID  string                // git's object name; for a large file, that of its pointer
	LFS  *struct{ OID string } // a large file's SHA-256
}

// list returns the repository's files. If the hub rejects the token, as it does
// one that has expired, h goes on without it: a public model needs none.
func (h *hub) list(ctx context.Context) ([]hubFile, error) {
	files, err := h.requestList(ctx)
	status, ok := errors.AsType[*download.StatusError](err)
	if ok && status.Code == http.StatusUnauthorized && h.header.Get("Authorization") != "" {
		h.header.Del("Authorization")
		return h.requestList(ctx)
	}
	return files, err
}

func (h *hub) requestList(ctx context.Context) ([]hubFile, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, h.endpoint+"/api/models/"+h.repo+"/tree/main?recursive=true", nil)
	if err != nil {
		return nil, fmt.Errorf("HF_ENDPOINT: %w", err)
	}
	req.Header = h.header
	resp, err := download.Client.Do(req)
	if err != nil {
		return nil, fmt.Errorf("%w; check the network, or set HF_ENDPOINT to a mirror", err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, &download.StatusError{Code: resp.StatusCode}
	}
	var files []hubFile
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxListing)).Decode(&files); err != nil {
		return nil, fmt.Errorf("reading its list of files: %w", err)
	}
	return slices.DeleteFunc(files, func(f hubFile) bool { return f.Type != "file" || !isPlain(f.Path) }), nil
}

// get downloads f to its own path below dir.
func (h *hub) get(ctx context.Context, dir string, f hubFile) error {
	file := download.File{
		URL:    h.endpoint + "/" + h.repo + "/resolve/main/" + f.Path,
		Path:   filepath.Join(dir, f.Path),
		Header: h.header,
		Size:   f.Size,
	}
	if f.LFS != nil {
		file.SHA256 = f.LFS.OID
	} else {
		file.GitBlob = f.OID
	}
	return download.Get(ctx, file, h.progress)
}

func (h *hub) getAll(ctx context.Context, dir string, files []hubFile, wanted func(name string) bool) error {
	for _, f := range files {
		if !wanted(f.Path) {
			continue
		}
		if err := h.get(ctx, dir, f); err != nil {
			return err
		}
	}
	return nil
}

// explainRefusal adds what to do about a refusal.
func explainRefusal(err error) error {
	if download.Refused(err) {
		return fmt.Errorf("%w; check the name, and for a gated or private model "+
			"run `hf auth login` or set HF_TOKEN", err)
	}
	return err
}
