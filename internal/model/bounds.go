package model

import (
	"cmp"
	"fmt"

	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/price"
)

// CheckBudget returns an error if no budget can be sure to cap the model.
func (i Info) CheckBudget() error {
	switch {
	case i.Price == nil:
		return fmt.Errorf(`--budget needs a price for %s: add it under "prices" in astray.yaml`, i.Spec)
	case i.Uncapped != "":
		return fmt.Errorf("%s: %s", i.Spec, i.Uncapped)
	}
	return nil
}

// describeBounds notes how far a priced model keeps to what a call reserves.
// Listed says that its price is from the built-in table.
func (p *Pool) describeBounds(t *target, listed bool) {
	if t.Price.Free() {
		return
	}
	if listed && price.Outdated() {
		t.Uncapped = "--budget cannot rely on its built-in price, which is from " + price.Date +
			": upgrade astray, or give today's under prices in astray.yaml"
	}
	own := apis[t.provider].baseURL
	makers := t.provider == "azure" || t.provider != "app" && cmp.Or(t.baseURL, t.envURL, own) == own
	t.trusted = makers || t.Price.MaxOutput > 0
	if t.provider == "app" && t.Price.Output > 0 && t.Price.MaxOutput == 0 && !p.opts.Apps[t.name].SendsLimit() {
		const why = "its body has no {{max_tokens}}, so a reply may be of any length"
		t.Uncapped = budget.Unbounded{Why: why, Key: "max_output"}.Error()
	}
}
