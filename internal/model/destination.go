package model

import (
	"cmp"
	"net/url"
	"os"
)

// A Destination says where a model's requests go.
type Destination struct {
	Address string // a URL with no secret in it, or words if there is none
	Name    string // of the model, as its provider knows it; empty for an app
}

// Destination reads a spec as [Pool.Describe] does.
func (p *Pool) Destination(spec string) (Destination, error) {
	t, err := p.resolve(spec)
	switch {
	case err != nil:
		return Destination{}, err
	case t.Local:
		return Destination{"this machine", t.name}, nil
	case !t.App:
		return Destination{cmp.Or(t.baseURL, t.envURL, apis[t.provider].baseURL, "$"+apis[t.provider].urlEnv), t.name}, nil
	}
	app := p.opts.Apps[t.name]
	if app.URL == "" {
		return Destination{Address: "the app's command, and wherever that sends it"}, nil
	}
	// Any part of an app's URL but its host may hold a key.
	if u, err := url.Parse(os.ExpandEnv(app.URL)); err == nil && u.Host != "" {
		return Destination{Address: u.Scheme + "://" + u.Host}, nil
	}
	return Destination{Address: "the app's url"}, nil
}
