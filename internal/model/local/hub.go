package local

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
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
	dir      string // where its files go
	progress io.Writer
}

func newHub(repo, dir string, progress io.Writer) *hub {
	header := http.Header{"User-Agent": {"astray"}}
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	return &hub{endpoint, repo, header, dir, progress}
}

// A hubFile is an entry in a repository's listing.
type hubFile struct {
	Type string
	Path string
	Size int64
	OID  string                // git's object name; for a large file, that of its pointer
	LFS  *struct{ OID string } // a large file's SHA-256
}

func (h *hub) list(ctx context.Context) ([]hubFile, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, h.endpoint+"/api/models/"+h.repo+"/tree/main?recursive=true", nil)
	if err != nil {
		return nil, fmt.Errorf("HF_ENDPOINT: %w", err)
	}
	req.Header = h.header
	resp, err := http.DefaultClient.Do(req)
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

// get downloads f and returns its path.
func (h *hub) get(ctx context.Context, f hubFile) (string, error) {
	file := download.File{
		URL:    h.endpoint + "/" + h.repo + "/resolve/main/" + f.Path,
		Path:   filepath.Join(h.dir, f.Path),
		Header: h.header,
		Size:   f.Size,
	}
	if f.LFS != nil {
		file.SHA256 = f.LFS.OID
	} else {
		file.GitBlob = f.OID
	}
	return file.Path, download.Get(ctx, file, h.progress)
}

func (h *hub) getAll(ctx context.Context, files []hubFile, wanted func(name string) bool) error {
	for _, f := range files {
		if !wanted(f.Path) {
			continue
		}
		if _, err := h.get(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// explain adds what to do about a refusal.
func (h *hub) explain(err error) error {
	if download.Refused(err) {
		return fmt.Errorf("%w; check the name, and for a gated or private model set HF_TOKEN", err)
	}
	return err
}

// chooseGGUF returns the file that want names, in whole or part. With no wish
// it returns the best quantization, or nil if there is no GGUF.
func chooseGGUF(files []hubFile, want string) (*hubFile, error) {
	var names []string
	var matches []hubFile
	for _, f := range files {
		if !isWholeModel(f.Path) {
			continue
		}
		if f.Path == want {
			return &f, nil
		}
		names = append(names, f.Path)
		if strings.Contains(strings.ToLower(f.Path), strings.ToLower(want)) {
			matches = append(matches, f)
		}
	}
	switch {
	case want == "" && len(matches) == 0:
		return nil, nil
	case len(names) == 0:
		return nil, fmt.Errorf("the repository has no model in a single GGUF file; leave out %q to convert its safetensors", ":"+want)
	case want != "" && len(matches) != 1:
		return nil, fmt.Errorf("%q does not pick one of its GGUF files: %s", want, strings.Join(names, ", "))
	}
	best := slices.MinFunc(matches, func(a, b hubFile) int {
		return cmp.Or(cmp.Compare(rank(a.Path), rank(b.Path)), cmp.Compare(b.Size, a.Size))
	})
	return &best, nil
}

// isWholeModel rules out vision projectors and the parts of a split model.
func isWholeModel(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix(name, ".gguf") && !strings.Contains(name, "mmproj") && !strings.Contains(name, "-of-0")
}

// rank puts first the quantizations that change a model least while still
// making it faster.
func rank(file string) int {
	preferred := []string{"q8_0", "q6_k", "q5_k_m", "q4_k_m", ""}
	return slices.IndexFunc(preferred, func(q string) bool { return strings.Contains(strings.ToLower(file), q) })
}
