package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/model/price"
)

// Info is what is known of a model before any call.
type Info struct {
	Spec     string       // the user's name for it, safe to store and show
	Stateful bool         // an app that keeps the history itself
	App      bool         // it is sent no tools
	OwnTools bool         // an app that tells which tools it has used
	Local    bool         // served by a llama-server that astray starts
	Price    *price.Price // nil if unknown
	// Fingerprint changes with any configuration that alters results, and never with a secret.
	Fingerprint string
	// Identity is like Fingerprint, but leaves out where the model is served.
	Identity string
	Limit    float64 // requests a second; 0 if none is configured

	// Uncapped says why a budget cannot cap it in spite of its price, or is empty.
	Uncapped string
}

// A target is a model with all that is configured for it.
type target struct {
	spec
	ModelConfig
	Info
	envURL string // set only if the spec has no base URL

	trusted bool // to bill no more output than a call reserves for
}

// Describe reads a spec, or the name of a configured model. It calls nothing
// and needs no key. Its errors are all of bad input.
func (p *Pool) Describe(spec string) (Info, error) {
	t, err := p.resolve(spec)
	return t.Info, err
}

func (p *Pool) resolve(name string) (target, error) {
	t := target{ModelConfig: p.opts.Models[name]}
	var err error
	if t.spec, err = parseSpec(cmp.Or(t.Model, name)); err != nil {
		return target{}, err
	}
	if model, base := splitAtURL(name); base != "" {
		if _, err := cleanURL(base); err != nil {
			return target{}, fmt.Errorf("model %q: %w", model, err)
		}
	}
	t.Spec = name
	if err := p.complete(&t); err != nil {
		return target{}, fmt.Errorf("model %s: %w", name, err)
	}
	return t, nil
}

// complete checks t and fills in its Info.
func (p *Pool) complete(t *target) (err error) {
	if err := t.check(t.provider); err != nil {
		return err
	}
	var ownPrint string // of an app, or of a model's file
	t.Limit = t.RequestsPerSecond
	switch {
	case t.provider == "local":
		t.Local = true
		if ownPrint, err = local.Fingerprint(t.name); err == nil {
			err = local.CheckBits(t.name, t.Bits)
		}
	case t.provider == "app":
		t.App, t.OwnTools = true, p.opts.Apps[t.name].ToolCalls != ""
		t.Stateful, ownPrint, err = p.describeApp(t.name)
	case t.baseURL == "":
		t.envURL, err = envURL(t.provider)
	}
	if err != nil {
		return err
	}
	if t.provider == "azure" {
		t.APIVersion = cmp.Or(t.APIVersion, env("AZURE_OPENAI_API_VERSION"), env("OPENAI_API_VERSION"))
	}
	var listed bool
	if t.Price, listed = p.price(t); t.Price != nil {
		if err := t.Price.Check(); err != nil {
			return fmt.Errorf("prices: %w", err)
		}
		p.describeBounds(t, listed)
	}
	if t.Fingerprint, err = t.hash(t.String(), t.envURL, ownPrint); err != nil {
		return err
	}
	name := t.model()
	if t.provider == "app" {
		anywhere := p.opts.Apps[t.name]
		anywhere.URL = ""
		ownPrint = anywhere.Fingerprint()
	} else if ownPrint != "" {
		name = "" // a file's path
	}
	t.Identity, err = t.hash(name, "", ownPrint)
	return err
}

func (t *target) hash(spec, envURL, ownPrint string) (string, error) {
	api := t.API // to write out the default changes nothing
	if api == ChatAPI {
		api = ""
	}
	// Empty fields are left out, so that adding one orphans no stored result.
	settings, err := json.Marshal(struct {
		Spec        string         `json:"spec"`
		EnvURL      string         `json:"env_url,omitempty"`
		Effort      string         `json:"effort,omitempty"`
		Extra       map[string]any `json:"extra,omitempty"`
		ContextSize int            `json:"context_size,omitempty"`
		App         string         `json:"app,omitempty"`
		API         string         `json:"api,omitempty"`
		Bits        int            `json:"bits,omitempty"`
	}{spec, envURL, t.ReasoningEffort, t.Extra, t.ContextSize, ownPrint, api, t.Bits})
	sum := sha256.Sum256(settings)
	return hex.EncodeToString(sum[:8]), err
}

// price returns a model's price, or nil, and whether that is from the built-in table.
func (p *Pool) price(t *target) (_ *price.Price, listed bool) {
	for _, key := range []string{t.Spec, t.String(), t.model(), t.name} {
		if configured, ok := p.opts.Prices[key]; ok {
			return &configured, false
		}
	}
	if t.Local || t.provider == "ollama" && !strings.HasSuffix(t.name, "cloud") {
		return &price.Price{}, false
	}
	// Another server's prices are its own, whatever it calls its models.
	if builtIn, ok := price.Lookup(t.model()); ok && (t.baseURL == "" || t.baseURL == apis[t.provider].baseURL) {
		return &builtIn, true
	}
	return nil, false
}
