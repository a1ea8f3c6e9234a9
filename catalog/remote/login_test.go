package remote

import (
	"encoding/json"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func TestTheLoginWithTheLongestPathIsUsed(t *testing.T) {
	logins := map[string]map[string]string{}
	for _, key := range []string{
		"registry.example", "registry.example/team", "registry.example/team/app", "https://registry.example/other/",
		"registry.example:5000/team", "https://old.example/v2/", "https://index.docker.io/v1/", "docker.io/team",
	} {
		logins[key] = map[string]string{"username": key, "password": "word"}
	}
	config, err := json.Marshal(map[string]map[string]map[string]string{"auths": logins})
	must(err)
	for variable, file := range map[string]string{"DOCKER_CONFIG": "config.json", "XDG_RUNTIME_DIR": "containers/auth.json"} {
		t.Run(file, func(t *testing.T) {
			t.Setenv(variable, testfiles.Write(t, t.TempDir(), map[string]string{file: string(config)}))
			for repository, want := range map[string]string{
				"registry.example/team/app":       "registry.example/team/app",
				"registry.example/team/app/index": "registry.example/team/app",
				"registry.example/team/apps":      "registry.example/team",
				"registry.example/teams/app":      "registry.example",
				"registry.example/other/app":      "https://registry.example/other/",
				"registry.example:5000/team/app":  "registry.example:5000/team",
				"registry.example:5000/other":     "",
				"old.example/app":                 "https://old.example/v2/",
				"docker.io/team/app":              "docker.io/team",
				"docker.io/other/app":             "https://index.docker.io/v1/",
				"unknown.example/team/app":        "",
			} {
				repo, err := name.NewRepository(repository)
				must(err)
				if login, err := findLogin(repo); err != nil || login.Username != want {
					t.Errorf("%s: got the login %+v and %v, want that of %q", repository, login, err, want)
				}
			}
		})
	}
}
