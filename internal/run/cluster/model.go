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

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/price"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/transcript"
)

// A modelSpec is what a run tells workers of one. It holds no key, nor the name of
// a key's variable, nor anything of an app but its name.
type modelSpec struct {
	Name     string
	Config   model.ModelConfig // for a worker whose own configuration lacks Name
	Identity string            // which the worker's model must have
	Price    *price.Price
}

func newModelSpec(models *run.Models, name string) modelSpec {
	m := modelSpec{Name: name, Config: models.Options.Models[name]}
	m.Config.APIKeyEnv = ""
	return m
}

// hasURL reports whether the model says where it is served.
func (m modelSpec) hasURL() bool { return strings.Contains(cmp.Or(m.Config.Model, m.Name), "://") }

// roles returns the names of a condition's models.
func roles(c transcript.Condition) []string {
	names := []string{c.Model, c.User}
	for _, j := range c.Judges() {
		names = append(names, j.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == transcript.ScriptedUser })
}

// adopt returns a worker's own options, narrowed to a run's models. The
// worker's entry of a name wins, and no key goes to an address of the run's.
func adopt(own model.Options, models []modelSpec) (model.Options, error) {
	opts := own
	opts.Models, opts.Prices = make(map[string]model.ModelConfig), make(map[string]price.Price)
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
	Info  model.Info
	Error string
}

// describe is the activity that reads a model's name with the worker's configuration.
func (w *worker) describe(_ context.Context, m modelSpec) (d description, _ error) {
	opts, err := adopt(w.Providers, []modelSpec{m})
	if err == nil {
		d.Info, err = model.NewPool(opts).Describe(m.Name)
	}
	if err != nil {
		d.Error = w.attribute(err)
	}
	return d, nil
}

// DescribeRemote has a worker describe those of the models that only workers can
// know: by their own names, apps or files. Empty names are left alone.
func (r *Run) DescribeRemote(ctx context.Context, names ...string) error {
	for _, name := range names {
		m := newModelSpec(r.models, name)
		kind, _, isSpec := strings.Cut(cmp.Or(m.Config.Model, name), "/")
		if name == "" || m.hasURL() || isSpec && kind != "app" && kind != "local" {
			continue
		}
		if _, err := model.NewPool(r.models.Options).Describe(name); err == nil {
			continue
		}
		r.notef("The model %s is not known on this machine; asking a worker.", name)
		var d description
		if err := r.ask(ctx, describeName, m, &d); err != nil {
			return err
		}
		if d.Error != "" {
			return run.BadInput(errors.New(d.Error))
		}
		d.Info.Fingerprint = d.Info.Identity // the same whichever worker answers
		if p, ok := r.models.Options.Prices[name]; ok {
			d.Info.Price = &p
		}
		r.models.Remote[name] = d.Info
	}
	return nil
}
