package libsolv

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Work is what libsolv is asked.
type Work struct {
	// Repository is a file in the peer's format.
	Repository string
	// Requests are each a list of dependencies, separated by spaces.
	Requests []string
	// Explain has it word each problem, and work out its solutions.
	Explain bool
	// Trials is how often each request is timed, over at least Window each time.
	Trials int
	Window time.Duration
}

// Answer is what libsolv made of one request.
type Answer struct {
	Satisfiable bool
	// Seconds is the CPU time of one answer, in each trial. The load is not in it.
	Seconds []float64
}

// Solve returns an answer for each request.
func (p *Peer) Solve(ctx context.Context, w Work) ([]Answer, error) {
	out, err := output(ctx, strings.Join(w.Requests, "\n")+"\n", p.driver,
		string(p.format), w.Repository, strconv.FormatBool(w.Explain), strconv.Itoa(w.Trials), fmt.Sprint(w.Window.Seconds()))
	if err != nil {
		return nil, err
	}
	var answers []Answer
	for line := range strings.Lines(out) {
		problems, times, _ := strings.Cut(strings.TrimSpace(line), " ")
		answer := Answer{Satisfiable: problems == "0"}
		for field := range strings.FieldsSeq(times) {
			seconds, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return nil, fmt.Errorf("the driver's answer: %w", err)
			}
			answer.Seconds = append(answer.Seconds, seconds)
		}
		answers = append(answers, answer)
	}
	if len(answers) != len(w.Requests) {
		return nil, fmt.Errorf("the driver gave %d answers to %d requests", len(answers), len(w.Requests))
	}
	return answers, nil
}
