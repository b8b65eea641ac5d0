package provider

import "errors"

var errNoApps = errors.New("apps are not supported by this build")

func (p *Pool) describeApp(string) (stateful bool, fingerprint string, err error) {
	return false, "", errNoApps
}

func (p *Pool) startApp(target) (backend, error) { return backend{}, errNoApps }
