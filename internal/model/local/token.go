package local

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// hubToken returns the user's Hugging Face token, or "". It looks where the
// Python package huggingface_hub does, so it finds what `hf auth login` saved.
func hubToken() string {
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))); token != "" {
		return token
	}
	if slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) {
		return ""
	}
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache") // on every system
	folder := cmp.Or(os.Getenv("HF_HOME"), cache+"/huggingface")
	path := cmp.Or(os.Getenv("HF_TOKEN_PATH"), folder+"/token")
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		path = filepath.Join(home, rest)
	}
	saved, _ := os.ReadFile(os.ExpandEnv(path)) // without it, public models can still be had
	return strings.TrimSpace(string(saved))
}
