package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	oci "github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/tenon-resolver/tenon/internal/panics"
)

// newPuller returns a client for repo that leaves retrying to the source.
func newPuller(ctx context.Context, transport *transport, repo name.Repository) (*oci.Puller, error) {
	auth, err := dockerCredentials(ctx, repo)
	if err != nil {
		return nil, err
	}
	transport.download.secrets.add(auth.Password, auth.Auth, auth.IdentityToken, auth.RegistryToken)
	authenticator := authn.Anonymous
	if *auth != (authn.AuthConfig{}) {
		authenticator = authn.FromConfig(*auth)
	}
	return oci.NewPuller(
		oci.WithAuth(authenticator),
		oci.WithTransport(tlsOnly{transport}),
		oci.WithRetryBackoff(oci.Backoff{Steps: 1}),
	)
}

// dockerCredentials gives up when ctx ends, which a credential helper does not.
func dockerCredentials(ctx context.Context, repo name.Repository) (*authn.AuthConfig, error) {
	wait := panics.Background(func() (*authn.AuthConfig, error) {
		found, err := authn.DefaultKeychain.Resolve(repo)
		if err != nil {
			return nil, err
		}
		return found.Authorization()
	})
	auth, err := wait(ctx)
	if err != nil {
		// The cause may quote the file, or what a helper printed.
		return nil, cmp.Or(ctx.Err(), errors.New("cannot read Docker's credentials: check config.json, and that any credential helper it names runs"))
	}
	return auth, nil
}

// tlsOnly refuses plain HTTP beyond this machine. The image library would fall
// back to it, credentials and all, at any private address where TLS fails.
type tlsOnly struct{ http.RoundTripper }

func (t tlsOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" && !loopback(req.URL.Hostname()) {
		return nil, errors.New("images are pulled over plain HTTP only from this machine")
	}
	return t.RoundTripper.RoundTrip(req)
}

func loopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
