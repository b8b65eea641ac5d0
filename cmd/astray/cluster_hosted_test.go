//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
)

// front serves the lab as a hosted Temporal does: over TLS, to those with the
// API key or a client certificate. It writes its own into sh's folder.
func (l lab) front(sh *shell, key string) lab {
	var cleartext http.Protocols
	cleartext.SetUnencryptedHTTP2(true)
	quiet := log.New(io.Discard, "", 0)
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: l.address})
	relay.Transport, relay.ErrorLog = &http.Transport{Protocols: &cleartext}, quiet
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+key && len(r.TLS.PeerCertificates) == 0 {
			w.Header().Set("Content-Type", "application/grpc")
			w.Header().Set("Grpc-Status", "16")
			w.Header().Set("Grpc-Message", "unauthenticated")
			return
		}
		r.Header.Del("Authorization")
		relay.ServeHTTP(w, r)
	}))
	server.EnableHTTP2, server.TLS, server.Config.ErrorLog = true, &tls.Config{ClientAuth: tls.RequestClientCert}, quiet
	server.StartTLS()
	l.t.Cleanup(server.Close)

	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		l.t.Fatal(err)
	}
	sh.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	sh.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	l.address = server.Listener.Addr().String()
	return l
}

func testHostedTemporal(t *testing.T, l lab) {
	const key = "tmprl-0123456789"
	sh, server := l.sums(2, carefulAdder)
	l = l.front(sh, key)
	trust := "TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + sh.path("cert.pem")
	for want, env := range map[string][]string{
		"cannot use Temporal": nil,
		"certificate":         {"TEMPORAL_API_KEY=" + key},
		"unauthenticated":     {trust, "TEMPORAL_API_KEY=tmprl-wrong"},
		`namespace "absent"`:  {trust, "TEMPORAL_API_KEY=" + key, "TEMPORAL_NAMESPACE=absent"},
	} {
		said := l.machine(env...).exits(1, l.on("worker")...).stderr
		if wantText(t, said, want); strings.Contains(said, "tmprl-") {
			t.Errorf("the key is shown: %s", said)
		}
	}

	l.workerOn(l.machine(trust, "TEMPORAL_TLS_CLIENT_CERT_PATH="+sh.path("cert.pem"), "TEMPORAL_TLS_CLIENT_KEY_PATH="+sh.path("key.pem")), "")
	sh.env = append(sh.env, trust, "TEMPORAL_API_KEY="+key)
	sh.ok(l.on(runArgs(server, "--setting", "sharded", "--runs", "1")...)...)
	wantSame(t, "performance", *sh.onlyCell("sharded").Performance.Value, 100)
}

// payloads returns the histories of the n workflows of a kind, decompressed.
func (l lab) payloads(kind string, n int) string {
	must := func(err error) {
		if l.t.Helper(); err != nil {
			l.t.Fatal(err)
		}
	}
	ctx := l.t.Context()
	c, err := client.Dial(client.Options{HostPort: l.address, Namespace: l.namespace})
	must(err)
	defer c.Close()
	var list *workflowservice.ListWorkflowExecutionsResponse
	eventually(l.t, "the list of workflows", func() bool {
		list, err = c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("WorkflowType = %q", kind)})
		return err == nil && len(list.Executions) == n
	})
	var text strings.Builder
	for _, w := range list.Executions {
		for events := c.GetWorkflowHistory(ctx, w.Execution.WorkflowId, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			must(err)
			must(proxy.VisitPayloads(ctx, event, proxy.VisitPayloadsOptions{Visitor: func(_ *proxy.VisitPayloadsContext, p []*common.Payload) ([]*common.Payload, error) {
				return converter.NewZlibCodec(converter.ZlibCodecOptions{}).Decode(p)
			}}))
			fmt.Fprintln(&text, event)
		}
	}
	return text.String()
}
