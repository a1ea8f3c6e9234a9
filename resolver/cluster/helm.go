package cluster

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"

	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const releaseType = "helm.sh/release.v1"

// release is one revision of a Helm release, less its values and manifests.
type release struct {
	Name     string
	Revision int `json:"version"`
	Info     struct{ Status string }
	Chart    struct {
		Metadata struct{ Name, Version string }
	}

	secret id
	err    error
}

// No error of a release may quote it.
var (
	errNoRelease = errors.New("its data is not a Helm release")
	errRedacted  = errors.New("its data was removed")
)

// redacted is what a must-gather leaves of a Secret's value.
var redacted = regexp.MustCompile(`^(\d+ bytes long)?$`)

// addRelease keeps the release of a Secret, if it has one, unless there is a later revision.
func (o *objects) addRelease(data []byte) {
	secret, err := unmarshal[struct {
		metadata `json:"metadata"`
		Type     string
		Data     struct{ Release []byte }
	}](data)
	if secret.Type != releaseType {
		return
	}
	r := release{secret: secret.id(), Name: cmp.Or(secret.Labels["name"], secret.Name), err: errNoRelease}
	r.Revision, _ = strconv.Atoi(secret.Labels["version"]) // the labels stand in for data that cannot be read
	if err == nil {
		r.err = r.decode(secret.Data.Release)
	}
	key := id{secret.Namespace, r.Name}
	if r.Revision >= o.releases[key].Revision {
		o.releases[key] = r
	}
}

// decode reads base64 of JSON, which all but the oldest releases compress.
func (r *release) decode(data []byte) error {
	if redacted.Match(data) {
		return errRedacted
	}
	data, err := base64.StdEncoding.AppendDecode(nil, data)
	if unzipped, notGzip := gzip.NewReader(bytes.NewReader(data)); notGzip == nil {
		data, err = io.ReadAll(io.LimitReader(unzipped, decode.MaxDocument+1))
	}
	if len(data) > decode.MaxDocument {
		return decode.ErrTooLarge
	}
	if err != nil || json.Unmarshal(data, r) != nil || r.Chart.Metadata.Name == "" {
		return errNoRelease
	}
	return nil
}

// charts returns what Helm has installed. A request holds a chart once, so of its
// releases in one namespace only the first by name counts.
func (o *objects) charts() (members []member) {
	first := map[id]string{} // a release, by namespace and chart
	for _, key := range slices.SortedFunc(maps.Keys(o.releases), id.compare) {
		r := o.releases[key]
		m := member{source: fromHelm, namespace: key.Namespace, object: "Helm release " + r.Name}
		chart := id{key.Namespace, r.Chart.Metadata.Name}
		switch {
		case errors.Is(r.err, errRedacted):
			m.warnings = append(m.warnings, partlyRead("", "Helm release %s is left out: Secret %s: %v", key, r.secret, r.err))
		case r.err != nil:
			m.err = fmt.Errorf("%s %s: %w", kindSecret.Kind, r.secret, r.err)
		case r.Info.Status == "uninstalled": // only its history is kept
			continue
		case first[chart] != "":
			m.warnings = append(m.warnings, partlyRead(chart.Name, "Helm release %s is left out: it has the same chart as release %s", key, first[chart]))
		default:
			first[chart], m.installed = r.Name, r.installed()
		}
		members = append(members, m)
	}
	return members
}

func (r release) installed() *tenonv1.InstalledPackage {
	p := &tenonv1.InstalledPackage{
		Package: r.Chart.Metadata.Name, Version: r.Chart.Metadata.Version, Health: tenonv1.Health_HEALTH_UNAVAILABLE,
		Origin: tenonv1.Origin_ORIGIN_REQUESTED, Installer: tenonv1.Installer_INSTALLER_NONE,
	}
	if version, err := semver.NewVersion(p.Version); err == nil { // Helm takes v1.2 for 1.2.0
		p.Version = version.String()
	}
	switch r.Info.Status {
	case "deployed", "superseded":
		p.Health = tenonv1.Health_HEALTH_AVAILABLE
	case "uninstalling":
		p.Health = tenonv1.Health_HEALTH_TERMINATING
	}
	return p
}
