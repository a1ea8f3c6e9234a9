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

// withPuller calls use with a client for repo. A client keeps the result of its
// first call to the registry, so only one that has worked is used again.
func (d *download) withPuller(ctx context.Context, repo name.Repository, use func(*oci.Puller) error) (err error) {
	puller, ok := d.pullers.Load(repo.Name())
	if !ok {
		if puller, err = d.newPuller(ctx, repo); err != nil {
			return err
		}
	}
	if err = use(puller.(*oci.Puller)); err == nil || errors.Is(err, errUnchanged) {
		d.pullers.Store(repo.Name(), puller)
	}
	return imageError(err)
}

// newPuller returns a client for repo that leaves retrying to the source.
func (d *download) newPuller(ctx context.Context, repo name.Repository) (*oci.Puller, error) {
	auth, err := dockerCredentials(ctx, repo)
	if err != nil {
		return nil, err
	}
	d.secrets.add(auth.Password, auth.Auth, auth.IdentityToken, auth.RegistryToken)
	authenticator := authn.Anonymous
	if *auth != (authn.AuthConfig{}) {
		authenticator = authn.FromConfig(*auth)
	}
	return oci.NewPuller(
		oci.WithAuth(authenticator),
		oci.WithTransport(tlsOnly{d.transport}),
		oci.WithRetryBackoff(oci.Backoff{Steps: 1}),
	)
}

// dockerCredentials gives up when ctx ends, which a credential helper does not.
func dockerCredentials(ctx context.Context, repo name.Repository) (*authn.AuthConfig, error) {
	wait := panics.Background(func() (*authn.AuthConfig, error) { return findLogin(repo) })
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
