package remote

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/types"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// findLogin returns the login for a repository, which is empty if there is none.
// The image library's keychain would take any login of the repository's host.
func findLogin(repo name.Repository) (*authn.AuthConfig, error) {
	path := loginFile()
	if path == "" {
		return &authn.AuthConfig{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	logins, err := config.LoadFromReader(file)
	if err != nil {
		return nil, err
	}
	best, host := longestMatch(slices.Sorted(maps.Keys(logins.AuthConfigs)), repo), repo.RegistryStr()
	maps.DeleteFunc(logins.AuthConfigs, func(key string, _ types.AuthConfig) bool { return key != best })
	// A credential helper is named for the whole repository, or for its host.
	keys := []string{repo.String(), host, best}
	if loginScope(best) != host {
		keys = []string{repo.String(), best, host}
	}
	for _, key := range slices.DeleteFunc(keys, func(key string) bool { return key == "" }) {
		found, err := logins.GetAuthConfig(key)
		login := authn.AuthConfig{Username: found.Username, Password: found.Password, Auth: found.Auth, IdentityToken: found.IdentityToken, RegistryToken: found.RegistryToken}
		if err != nil || login != (authn.AuthConfig{}) {
			return &login, err
		}
	}
	return &authn.AuthConfig{}, nil
}

// loginFile returns Docker's config.json, or else Podman's auth.json, or "".
func loginFile() string {
	under := func(dir string, names ...string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, filepath.Join(names...))
	}
	home, _ := os.UserHomeDir() // a pod may have none
	for _, path := range []string{
		under(cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker")), "config.json"),
		os.Getenv("REGISTRY_AUTH_FILE"),
		under(os.Getenv("XDG_RUNTIME_DIR"), "containers", "auth.json"),
		under(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config")), "containers", "auth.json"),
	} {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

// longestMatch returns the first key whose scope holds repo and is the narrowest, or "".
func longestMatch(keys []string, repo name.Repository) (best string) {
	for _, key := range keys {
		scope := loginScope(key)
		if strings.HasPrefix(repo.Name()+"/", scope+"/") && len(scope) > len(loginScope(best)) {
			best = key
		}
	}
	return best
}

// loginScope returns the HOST or HOST/PATH of a key, which may be written as a URL.
func loginScope(key string) string {
	address, isURL := key, false
	if _, rest, ok := strings.Cut(key, "://"); ok {
		address, isURL = rest, true
	}
	host, path, _ := strings.Cut(address, "/")
	if host == "docker.io" {
		host = name.DefaultRegistry
	}
	// A URL may end in the version of the registry's API.
	if path = strings.TrimSuffix(path, "/"); path == "" || isURL && (path == "v1" || path == "v2") {
		return host
	}
	return host + "/" + path
}
