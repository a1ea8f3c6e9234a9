package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// pager takes an hour over each write.
type pager struct{ read strings.Builder }

func (p *pager) Write(data []byte) (int, error) {
	time.Sleep(time.Hour)
	return p.read.Write(data)
}

func TestTimeoutBoundsRenderingButNotTheReader(t *testing.T) {
	const plan = "Solved: 0 variables selected.\n"
	for _, c := range []struct {
		timeout time.Duration
		want    string
	}{{0, plan}, {5 * time.Second, plan}, {3 * time.Second, ""}} {
		synctest.Test(t, func(t *testing.T) {
			by, out := (&serviceFlags{timeout: c.timeout}).deadline(), new(pager)
			time.Sleep(2 * time.Second) // solving
			err := showBy(t.Context(), by, out, formatText, &tenonv1.SolveResponse{}, func(p *render.Page, resp *tenonv1.SolveResponse) {
				render.Solution(p, resp)
				time.Sleep(2 * time.Second)
			})
			if got := out.read.String(); got != c.want || (err != nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), "3s (--timeout)") {
				t.Errorf("within %s: printed %q, with %v; want %q", c.timeout, got, err, c.want)
			}
			time.Sleep(time.Minute) // for what was abandoned to end
		})
	}
}
