package server

import (
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/internal/limits"
)

func TestManifestsLeaveClientsTime(t *testing.T) {
	// grpc-go's least pause between look-ups of a name, and how long CoreDNS caches one as kubeadm sets it up.
	const lookUpInterval, dnsCache = 30 * time.Second, 30 * time.Second
	deployment := must(os.ReadFile("deploy/deployment.yaml"))(t)
	seconds := func(field string) time.Duration {
		match := regexp.MustCompile(`\n *` + field + `: (\d+)\n`).FindSubmatch(deployment)
		if match == nil {
			t.Fatalf("the Deployment has no %s", field)
		}
		return must(time.ParseDuration(string(match[1]) + "s"))(t)
	}
	if got := seconds("minReadySeconds"); got <= max(lookUpInterval, dnsCache) {
		t.Errorf("old pods may go every %s, before a client has learnt of a new one", got)
	}
	if got, needed := seconds("terminationGracePeriodSeconds"), seconds("seconds")+limits.DrainTime; got <= needed {
		t.Errorf("a pod is killed after %s, and may drain for %s", got, needed)
	}
}
