package expr

import (
	"strconv"

	"github.com/blang/semver/v4"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

const semverFunction = "semver_compare"

// semverCompare declares OLM's semver_compare(a, b), which gives -1, 0 or 1.
func semverCompare() cel.EnvOption {
	compare := func(a, b ref.Val) ref.Val {
		var versions [2]semver.Version
		for i, operand := range [2]ref.Val{a, b} {
			s, ok := versionText(operand)
			if !ok {
				return types.NewErr("%s: a %s is not a version", semverFunction, operand.Type().TypeName())
			}
			var err error
			if versions[i], err = semver.ParseTolerant(s); err != nil {
				return types.NewErr("%s: %q is not a version", semverFunction, s)
			}
		}
		return types.Int(versions[0].Compare(versions[1]))
	}
	return cel.Function(semverFunction,
		cel.Overload(semverFunction, []*cel.Type{cel.DynType, cel.DynType}, cel.IntType, cel.BinaryBinding(compare)))
}

func versionText(v ref.Val) (string, bool) {
	switch v := v.(type) {
	case types.String:
		return string(v), true
	case types.Int:
		return strconv.FormatInt(int64(v), 10), true
	case types.Double:
		return strconv.FormatFloat(float64(v), 'f', -1, 64), true
	}
	return "", false
}
