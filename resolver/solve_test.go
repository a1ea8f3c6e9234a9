package resolver_test

import (
	"context"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestMalformedProblems(t *testing.T) {
	for variables, want := range map[string]string{
		`[{id: a}, {id: a}]`:           `variables[1].id: "a" is given twice`,
		`[{}]`:                         `variables[0].id: the id is missing`,
		`[{id: a, constraints: [{}]}]`: `variables[0].constraints[0]: give one of`,
		`[{id: a, constraints: [{mandatory: {}}, {dependency: {ids: [b]}}]}]`: `variables[0].constraints[1]: there is no variable "b"`,
		`[{id: a, constraints: [{conflict: {id: b}}]}]`:                       `there is no variable "b"`,
		`[{id: a, constraints: [{atMost: {count: 1, ids: [a, b]}}]}]`:         `there is no variable "b"`,
	} {
		req := new(tenonv1.SolveRequest)
		if err := decode.Message("problem", []byte("variables: "+variables), req); err != nil {
			t.Fatal(err)
		}
		_, err := over(t).Solve(context.Background(), req)
		wantError(t, err, codes.InvalidArgument, want)
	}
}
