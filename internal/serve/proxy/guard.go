package proxy

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// guard lets through only those who may spend the owner's credit.
func (p *proxy) guard(next http.HandlerFunc) http.Handler {
	var origins http.CrossOriginProtection
	want := sha256.Sum256([]byte(p.Key)) // hashes hide the key's length too
	holdsKey := func(r *http.Request) bool {
		return slices.ContainsFunc(presentedKeys(r), func(key string) bool {
			got := sha256.Sum256([]byte(key))
			return subtle.ConstantTimeCompare(got[:], want[:]) == 1
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var f *api.Failure
		switch {
		case p.Key != "" && holdsKey(r):
		case p.Key != "":
			w.Header().Set("WWW-Authenticate", "Bearer")
			f = api.Refusal(http.StatusUnauthorized, "send this proxy's key as the API key")
			f.Code = "invalid_api_key"
		// With no key, any web page could reach the proxy through its visitor's
		// browser: by a cross-site post, or by pointing its own name at loopback.
		case !isLocalHost(r.Host):
			f = api.Refusal(http.StatusForbidden,
				"a proxy with no key answers only to localhost: give it a key to use another name")
		case origins.Check(r) != nil:
			f = api.Refusal(http.StatusForbidden, "a proxy with no key refuses requests from web pages")
		}
		if f != nil {
			p.metrics.refused.Inc()
			refuse(w, r, f)
			return
		}
		next(w, r)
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
