package helm

import (
	"slices"
	"strings"
)

// Section returns the map at a path in values, or nil.
func Section(values Values, path []string) Values {
	for _, key := range path {
		values, _ = values[key].(Values)
	}
	return values
}

// valueAt returns the value at a path that is not empty, or nil.
func valueAt(values Values, path []string) any {
	last := len(path) - 1
	return Section(values, path[:last])[path[last]]
}

// ensureMap returns the map at key, made if need be, or nil if another value is there.
func ensureMap(values Values, key string) Values {
	if _, ok := values[key]; !ok {
		values[key] = Values{}
	}
	inner, _ := values[key].(Values)
	return inner
}

// nest returns values under a path with dots.
func nest(path string, values Values) Values {
	if path != "." {
		for _, key := range slices.Backward(strings.Split(path, ".")) {
			values = Values{key: values}
		}
	}
	return values
}

func dropNulls(values Values) {
	for key, value := range values {
		if inner, ok := value.(Values); ok {
			dropNulls(inner)
		} else if value == nil {
			delete(values, key)
		}
	}
}
