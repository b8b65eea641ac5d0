package local

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
)

func TestTheTokenIsFoundWhereHuggingFaceKeepsIt(t *testing.T) {
	useHub(t, nil)
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "HF_HOME": "", "XDG_CACHE_HOME": ""} {
		t.Setenv(name, value)
	}
	for _, path := range []string{".cache/huggingface/token", "xdg/huggingface/token", "hf/token", "own"} {
		save(t, filepath.Join(home, path), path+"\n")
	}
	for _, c := range []struct{ name, value, want string }{ // each overrides those before it
		{"HF_TOKEN", "", ".cache/huggingface/token"},
		{"XDG_CACHE_HOME", filepath.Join(home, "xdg"), "xdg/huggingface/token"},
		{"HF_HOME", "~/hf", "hf/token"},
		{"HF_TOKEN_PATH", "$HOME/own", "own"},
		{"HF_HUB_DISABLE_IMPLICIT_TOKEN", "True", ""},
		{"HUGGING_FACE_HUB_TOKEN", "older", "older"},
		{"HF_TOKEN", " newer\n", "newer"},
	} {
		if t.Setenv(c.name, c.value); hubToken() != c.want {
			t.Errorf("with %s: got %q, want %q", c.name, hubToken(), c.want)
		}
	}
}

// useFront puts before a hub a server that wants the token "good", or none, and
// redirects to it. It returns the hub.
func useFront(t *testing.T) *tinymodel.Hub {
	hub := useHub(t, map[string]tinymodel.Files{"o/r": {"m.gguf": []byte("GGUF")}})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent := r.Header.Get("Authorization"); sent != "" && sent != "Bearer good" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, hub.URL+r.URL.Path, http.StatusFound)
	}))
	t.Cleanup(front.Close)
	t.Setenv("HF_ENDPOINT", front.URL)
	return hub
}

func TestTheTokenDoesNotFollowARedirect(t *testing.T) {
	elsewhere := useFront(t)
	t.Setenv("HF_TOKEN", "good")
	wantModel(t, "o/r", 0, "GGUF")
	for _, r := range elsewhere.Requests() {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("the token came with %s", r.URL)
		}
	}
}

func TestAnExpiredTokenDoesNotBarAPublicModel(t *testing.T) {
	useFront(t)
	t.Setenv("HF_TOKEN", "expired")
	wantModel(t, "o/r", 0, "GGUF")
}
