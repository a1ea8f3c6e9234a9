package decode

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/text"
)

// Values reads a values file as Helm does. Of two equal keys the last wins, and
// each document is merged over those before it. No error quotes a value.
func Values(name string, data []byte) (*structpb.Struct, error) {
	docs, err := ParseRequest(name, data)
	if err != nil {
		return nil, err
	}
	all := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for _, doc := range docs {
		values, err := doc.helmStruct(false)
		if err != nil {
			return nil, err.in(name)
		}
		overlay(all, values)
	}
	return all, nil
}

// CheckValues returns an error if v has a number that Values would refuse.
func (v Value) CheckValues(name string) error {
	_, err := v.helmValue(false)
	return err.in(name)
}

// ParseRequest is Parse for a request or a part of one, which has a lower limit on its size.
func ParseRequest(name string, data []byte) ([]Value, error) {
	if len(data) > limits.RequestBytes {
		return nil, &Error{File: name, Err: fmt.Errorf("its size is %w of %d MiB", ErrLimit, limits.RequestBytes>>20)}
	}
	docs, err := Parse(name, data)
	return slices.Collect(docs.Items()), err
}

func overlay(base, over *structpb.Struct) {
	for key, value := range over.Fields {
		if below, above := base.Fields[key].GetStructValue(), value.GetStructValue(); below != nil && above != nil {
			overlay(below, above)
		} else {
			base.Fields[key] = value
		}
	}
}

// helmStruct converts a map. If strict, a repeated key is an error.
func (v Value) helmStruct(strict bool) (*structpb.Struct, *Error) {
	if v.Kind() != Map {
		return nil, v.mismatch("a map of values")
	}
	fields := make(map[string]*structpb.Value, v.Len())
	for entry := range v.children {
		if strict && entry[0].flags&repeated != 0 {
			return nil, entry.repeatedKey()
		}
		key := entry.helmKey()
		value, err := entry.helmValue(strict)
		if err != nil {
			return nil, err.under(pathKey(key))
		}
		fields[key] = value
	}
	return &structpb.Struct{Fields: fields}, nil
}

func (v Value) helmValue(strict bool) (*structpb.Value, *Error) {
	switch kind, text := v.helmScalar(); kind {
	case Bool:
		return structpb.NewBoolValue(text == "true"), nil
	case String:
		return structpb.NewStringValue(text), nil
	case Number:
		f, err := v.double(text)
		return structpb.NewNumberValue(f), err
	case Map:
		fields, err := v.helmStruct(strict)
		return structpb.NewStructValue(fields), err
	case List:
		items := make([]*structpb.Value, 0, v.Len())
		for item := range v.Items() {
			value, err := item.helmValue(strict)
			if err != nil {
				return nil, err.under(pathIndex(len(items)))
			}
			items = append(items, value)
		}
		return structpb.NewListValue(&structpb.ListValue{Values: items}), nil
	}
	return structpb.NewNullValue(), nil
}

// double converts v's number, unless that would change an integer.
func (v Value) double(number string) (float64, *Error) {
	f, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, v.errorf("the number is not one that a double can hold: quote it to make it text")
	}
	const alwaysExact = 15 // digits
	if len(number) > alwaysExact && isInteger(number) && big.NewFloat(f).Text('f', 0) != number {
		return 0, v.errorf("the integer is too large for a double to hold exactly: quote it to make it text")
	}
	return f, nil
}

func (v Value) repeatedKey() *Error {
	return v.errorf("duplicate key %s", quote(v[0].key))
}

// quote makes a name from the input safe to print, whatever it holds.
func quote(s string) string { return strconv.Quote(text.Clip(s, 80)) }

func pathIndex(i int) string { return "[" + strconv.Itoa(i) + "]" }

func pathKey(key string) string {
	if quoted := quote(key); key == "" || quoted[1:len(quoted)-1] != key {
		return "[" + quoted + "]"
	}
	return key
}
