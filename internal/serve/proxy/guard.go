package proxy

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// guard lets through only those who may spend the owner's credit.
func (p *proxy) guard(next http.HandlerFunc) http.Handler {
	var origins http.CrossOriginProtection
	want := sha256.Sum256([]byte(p.Key)) // hashes hide the key's length too
	holdsKey := func(r *http.Request) bool {
		got := sha256.Sum256([]byte(presentedKey(r)))
		return subtle.ConstantTimeCompare(got[:], want[:]) == 1
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var f *failure
		switch {
		case p.Key != "" && holdsKey(r):
		case p.Key != "":
			w.Header().Set("WWW-Authenticate", "Bearer")
			f = refusal(http.StatusUnauthorized, "send this proxy's key as the API key")
			f.code = "invalid_api_key"
		// With no key, any web page could reach the proxy through its visitor's
		// browser: by a cross-site post, or by pointing its own name at loopback.
		case !isLocalHost(r.Host):
			f = refusal(http.StatusForbidden, "a proxy with no key answers only to localhost: give it a key to use another name")
		case origins.Check(r) != nil:
			f = refusal(http.StatusForbidden, "a proxy with no key refuses requests from web pages")
		}
		if f != nil {
			p.metrics.refused.Inc()
			f.write(w)
			return
		}
		next(w, r)
	})
}

func presentedKey(r *http.Request) string {
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return cmp.Or(r.Header.Get("Api-Key"), r.Header.Get("X-Api-Key"))
}

func isLocalHost(hostport string) bool {
	host := (&url.URL{Host: hostport}).Hostname()
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}
