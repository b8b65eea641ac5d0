package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/experiment"
	"github.com/astray-eval/astray/internal/provider"
	"github.com/astray-eval/astray/internal/provider/price"
	"github.com/astray-eval/astray/internal/transcript"
)

// A model is what a run tells workers of one. It holds no key, nor the name of
// a key's variable, nor anything of an app but its name.
type model struct {
	Name     string
	Config   provider.ModelConfig // for a worker whose own configuration lacks Name
	Identity string               // which the worker's model must have
	Price    *price.Price
}

func newModel(stage *experiment.Stage, name string) model {
	m := model{Name: name, Config: stage.Providers.Models[name]}
	m.Config.APIKeyEnv = ""
	return m
}

// hasURL reports whether the model says where it is served.
func (m model) hasURL() bool { return strings.Contains(cmp.Or(m.Config.Model, m.Name), "://") }

// roles returns the names of a condition's models.
func roles(c transcript.Condition) []string {
	return slices.DeleteFunc([]string{c.Model, c.User, c.Judge}, func(name string) bool { return name == "" || name == transcript.ScriptedUser })
}

// adopt returns a worker's own options, narrowed to a run's models. The
// worker's entry of a name wins, and no key goes to an address of the run's.
func adopt(own provider.Options, models []model) (provider.Options, error) {
	opts := own
	opts.Models, opts.Prices = make(map[string]provider.ModelConfig), make(map[string]price.Price)
	maps.Copy(opts.Prices, own.Prices)
	for _, m := range models {
		config, named := own.Models[m.Name]
		switch limit := m.Config.RequestsPerSecond; {
		case !named:
			config, config.APIKeyEnv = m.Config, ""
			opts.SendKey = opts.SendKey && !m.hasURL()
			// Some gateways pass a request on, with their key, to an address in its body.
			if extra, _ := json.Marshal(config.Extra); strings.Contains(string(extra), "://") {
				return opts, fmt.Errorf("model %s has an address in its extra, so the worker's own astray.yaml must name it", m.Name)
			}
		case limit > 0:
			config.RequestsPerSecond = min(limit, cmp.Or(config.RequestsPerSecond, limit))
		}
		opts.Models[m.Name] = config
		if m.Price != nil {
			opts.Prices[m.Name] = *m.Price
		}
	}
	return opts, nil
}

// A description is what a worker knows of a model.
type description struct {
	Info  provider.Info
	Error string
}

// describe is the activity that reads a model's name with the worker's configuration.
func (w *worker) describe(_ context.Context, m model) (d description, _ error) {
	opts, err := adopt(w.Providers, []model{m})
	if err == nil {
		d.Info, err = provider.NewPool(opts).Describe(m.Name)
	}
	if err != nil {
		d.Error = w.blame(err)
	}
	return d, nil
}

// Introduce has a worker describe those of the models that only workers can
// know: by their own names, apps or files. Empty names are left alone.
func (r *Run) Introduce(ctx context.Context, names ...string) error {
	for _, name := range names {
		m := newModel(r.stage, name)
		kind, _, isSpec := strings.Cut(cmp.Or(m.Config.Model, name), "/")
		if name == "" || m.hasURL() || isSpec && kind != "app" && kind != "local" {
			continue
		}
		if _, err := provider.NewPool(r.stage.Providers).Describe(name); err == nil {
			continue
		}
		r.notef("The model %s is not known on this machine; asking a worker.", name)
		var d description
		if err := r.ask(ctx, describeName, m, &d); err != nil {
			return err
		}
		if d.Error != "" {
			return experiment.BadInput(errors.New(d.Error))
		}
		d.Info.Fingerprint = d.Info.Identity // the same whichever worker answers
		if p, ok := r.stage.Providers.Prices[name]; ok {
			d.Info.Price = &p
		}
		r.stage.Elsewhere[name] = d.Info
	}
	return nil
}
