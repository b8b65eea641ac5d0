// Package guard keeps a server to this machine, or to the clients that hold its key.
package guard

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A Guard decides which requests a server answers.
type Guard struct {
	Server string // what refusals call it, such as "proxy"
	Key    string // what clients must present; if empty, only local ones are served
}

// Refusal returns the HTTP status and the message with which to refuse a request, or 0.
func (g Guard) Refusal(r *http.Request) (status int, message string) {
	var origins http.CrossOriginProtection
	switch {
	case g.Key != "" && g.holdsKey(r):
	case g.Key != "":
		return http.StatusUnauthorized, fmt.Sprintf("send this %s's key as the API key", g.Server)
	// With no key, any web page could reach the server through its visitor's
	// browser: by a cross-site post, or by pointing its own name at loopback.
	case !isLocalHost(r.Host):
		return http.StatusForbidden,
			fmt.Sprintf("a %s with no key answers only to localhost: give it a key to use another name", g.Server)
	case origins.Check(r) != nil:
		return http.StatusForbidden, fmt.Sprintf("a %s with no key refuses requests from web pages", g.Server)
	}
	return 0, ""
}

func (g Guard) holdsKey(r *http.Request) bool {
	want := sha256.Sum256([]byte(g.Key)) // hashes hide the key's length too
	return slices.ContainsFunc(presentedKeys(r), func(key string) bool {
		got := sha256.Sum256([]byte(key))
		return subtle.ConstantTimeCompare(got[:], want[:]) == 1
	})
}

// presentedKeys returns what may be the key. Anthropic's clients can send two headers at once.
func presentedKeys(r *http.Request) []string {
	keys := []string{r.Header.Get("Api-Key"), r.Header.Get("X-Api-Key")}
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		keys = append(keys, strings.TrimSpace(key))
	}
	return keys
}

func isLocalHost(hostport string) bool {
	host := (&url.URL{Host: hostport}).Hostname()
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}
