package model

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A spec is PROVIDER/NAME, optionally followed by @BASE_URL.
type spec struct {
	provider, name string
	baseURL        string // without a final slash
}

func (s spec) String() string {
	if s.baseURL == "" {
		return s.model()
	}
	return s.model() + "@" + s.baseURL
}

func (s spec) model() string { return s.provider + "/" + s.name }

// providerNames lists the providers in words.
func providerNames() string {
	return strings.Join(slices.Sorted(maps.Keys(apis)), ", ") + ", local or app"
}

// parseSpec reads a spec. Its errors never repeat a URL, which may hold a secret.
func parseSpec(text string) (spec, error) {
	const longest = 2048
	if len(text) > longest || strings.ContainsFunc(text, unicode.IsControl) {
		return spec{}, fmt.Errorf("a model's spec is one line of at most %d bytes", longest)
	}
	model, base := splitAtURL(text)
	if strings.Contains(model, "://") {
		return spec{}, errors.New("a model at a URL is written PROVIDER/NAME@BASE_URL, " +
			"such as openai/NAME@http://127.0.0.1:8000/v1")
	}
	var s spec
	s.provider, s.name, _ = strings.Cut(model, "/")
	_, hosted := apis[s.provider]
	switch {
	case strings.TrimSpace(s.name) == "":
		return spec{}, fmt.Errorf("model %q: write PROVIDER/NAME, such as openai/gpt-6-luna, "+
			"or a name under models in astray.yaml", model)
	case !hosted && s.provider != "local" && s.provider != "app":
		return spec{}, fmt.Errorf("model %q: unknown provider %q; use %s", model, s.provider, providerNames())
	case base == "":
		return s, nil
	case !hosted:
		return spec{}, fmt.Errorf("model %q takes no @BASE_URL", model)
	}
	var err error
	if s.baseURL, err = cleanURL(base); err != nil {
		return spec{}, fmt.Errorf("model %q: %w", model, err)
	}
	return s, nil
}

// splitAtURL splits at the first @ that a URL follows, since a name may hold others.
func splitAtURL(text string) (model, base string) {
	for i := range len(text) {
		if rest := text[i:]; strings.HasPrefix(rest, "@http://") || strings.HasPrefix(rest, "@https://") {
			return text[:i], rest[1:]
		}
	}
	return text, ""
}

func cleanURL(text string) (string, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", errors.New("the base URL is not of the form http://HOST[:PORT][/PATH]")
	case u.User != nil:
		return "", errors.New("credentials in the base URL are refused: " +
			"put the key in an environment variable, and name that as the model's api_key_env")
	case strings.ContainsAny(text, "?#"):
		return "", errors.New("a query in the base URL is refused, as it may hold credentials: " +
			"use the model's api_key_env or api_version")
	}
	return strings.TrimRight(text, "/"), nil
}
