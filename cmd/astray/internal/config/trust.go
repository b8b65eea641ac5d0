package config

import (
	"cmp"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/app"
)

// TrustVariable lists, as PATH does, the folders whose astray.yaml is trusted.
const TrustVariable = "ASTRAY_TRUST"

// inTrustedFolder reports whether the user has listed the current folder.
func inTrustedFolder() bool {
	here, err := os.Stat(".")
	return err == nil && slices.ContainsFunc(filepath.SplitList(os.Getenv(TrustVariable)), func(folder string) bool {
		listed, err := os.Stat(folder)
		return err == nil && os.SameFile(here, listed)
	})
}

// permit refuses an entry that has a risk, unless the file is trusted.
func (f File) permit(p pair, risk string) error {
	if f.trusted || risk == "" {
		return nil
	}
	return errorAt(p.key, "%s %s, which a file may do only if you trust it. If you do, pass --config %s, or set %s to this folder",
		p.name(), risk, f.path, TrustVariable)
}

// CheckModels returns an error if the file is not trusted, and one of its models
// or apps needs that. It must be called before any model is opened.
func (f File) CheckModels() error { return f.locate(f.refusedModel) }

// riskyFlags has, for each flag that lifts a safeguard, what it does and which of
// its values are safe all the same.
var riskyFlags = map[string]struct {
	risk string
	safe func(value string) bool
}{
	"send-key":       {"sends your keys to other addresses", isFalse},
	"allow-commands": {"runs the commands in records", isFalse},
	"allow-command":  {"runs a command in records", func(string) bool { return false }},
	"unsafe-code":    {"runs code outside the sandbox", isFalse},
	"accept-changed": {"takes files that fail their checksums", isFalse},
	"no-mask":        {"leaves private data in exports", isFalse},
	"log-content":    {"logs what users say", isFalse},
	"listen":         {"serves other machines", isLoopback},
	"temporal":       {"sends work and TEMPORAL_API_KEY to another machine", isLoopback},
	"junit":          {"overwrites a file other than an .xml in this folder", isLocalXML},
}

// flagRisk says what is risky about a flag's value, or returns "".
func flagRisk(name, value string) string {
	if flag, risky := riskyFlags[name]; risky && value != "" && !flag.safe(value) {
		return flag.risk
	}
	return ""
}

func isFalse(value string) bool {
	set, err := strconv.ParseBool(value)
	return err == nil && !set
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// isLocalXML also refuses a link, which may lead anywhere.
func isLocalXML(path string) bool {
	info, err := os.Lstat(path)
	return filepath.IsLocal(path) && filepath.Ext(path) == ".xml" && (err != nil || info.Mode().IsRegular())
}

func modelRisk(name string, m model.ModelConfig) string {
	switch {
	case m.APIKeyEnv != "" && strings.Contains(cmp.Or(m.Model, name), "://"):
		return "sends the key in " + m.APIKeyEnv + " to its own address"
	case holds(m.Extra, "://"): // some gateways pass a request on, with their key, to an address in its body
		return "has an address in its extra"
	}
	return ""
}

func appRisk(c app.Config) string {
	c.Version = "" // it is sent nowhere
	switch {
	case len(c.Command) > 0:
		return "runs a command"
	case holds(c, "${"):
		return "sends the value of an environment variable"
	}
	return ""
}

// holds reports whether the text stands anywhere in v. A v with no JSON is refused where it is used.
func holds(v any, text string) bool {
	encoded, _ := json.Marshal(v)
	return strings.Contains(string(encoded), text)
}
