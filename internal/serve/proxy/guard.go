package proxy

import (
	"net/http"

	"github.com/astray-eval/astray/internal/serve/guard"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// guard lets through only those who may spend the owner's credit.
func (p *proxy) guard(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, message := guard.Guard{Server: "proxy", Key: p.Key}.Refusal(r)
		if status == 0 {
			next(w, r)
			return
		}
		f := api.Refusal(status, "%s", message)
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
			f.Code = "invalid_api_key"
		}
		p.metrics.refused.Inc()
		refuse(w, r, f)
	})
}
