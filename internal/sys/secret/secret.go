// Package secret finds the secrets in the environment, and removes secrets from text.
package secret

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

const mark = "[redacted]"

// A Set holds secrets in each form that they may be echoed in, longest first.
type Set []string

// NewSet returns the set of some secrets, but for those so short that to remove them would garble any text.
func NewSet(secrets []string) Set {
	const shortest = 4
	var s Set
	for _, secret := range secrets {
		if len(secret) >= shortest {
			quoted, _ := json.Marshal(secret) // a string always encodes
			s = append(s, secret, url.QueryEscape(secret), string(quoted[1:len(quoted)-1]),
				strings.ReplaceAll(secret, "/", `\/`))
		}
	}
	slices.SortFunc(s, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(s)
}

// Remove returns text with a mark in place of each secret.
func (s Set) Remove(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, mark)
	}
	return text
}
