package config

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// valueBytes is what each value counts for in a layer's size, beside its text.
const valueBytes = 100

// reader turns a layer's values into nodes, and adds up the layer's size. Its
// errors give the path of a value, and never the value.
type reader struct {
	layer *layer
	path  []string
	// copies means that a response must copy the values that are read from here on, and
	// not borrow them: they are not the request's, or one of them was changed.
	copies bool
}

// readValues sets l's values and size.
func (l *layer) readValues(values *structpb.Struct) (err error) {
	r := reader{layer: l, copies: l.role == roleDefaults || values == nil}
	if l.values, err = r.fields(values.GetFields(), 0); err == nil && !r.copies {
		l.values.given = structpb.NewStructValue(values)
	}
	return err
}

func (r *reader) fail(fault string) error {
	return fmt.Errorf("%s %s", text.Pointer(schema.Pointer(r.path)), fault)
}

// value reads the value at step, under a path of pathBytes.
func (r *reader) value(step string, v *structpb.Value, pathBytes int) (*node, error) {
	r.path = append(r.path, step)
	defer func() { r.path = r.path[:len(r.path)-1] }()
	pathBytes += 1 + len(step)
	r.layer.size += int64(valueBytes + pathBytes + len(v.GetStringValue()))

	switch {
	case r.layer.size > maxBytes:
		return nil, errTooLarge
	case !utf8.ValidString(step) || !utf8.ValidString(v.GetStringValue()):
		return nil, r.fail("is not valid UTF-8")
	case len(r.path) >= limits.Nesting && (v.GetStructValue() != nil || v.GetListValue() != nil):
		return nil, r.fail(fmt.Sprintf("is nested deeper than the limit of %d levels", limits.Nesting))
	}
	n, err := r.content(v, pathBytes)
	if err == nil && !r.copies {
		n.given = v
	}
	return n, err
}

func (r *reader) content(v *structpb.Value, pathBytes int) (*node, error) {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_NullValue:
		return newScalar(nil, r.layer), nil
	case *structpb.Value_BoolValue:
		return newScalar(kind.BoolValue, r.layer), nil
	case *structpb.Value_StringValue:
		return newScalar(kind.StringValue, r.layer), nil
	case *structpb.Value_NumberValue:
		return r.number(kind.NumberValue)
	case *structpb.Value_ListValue:
		return r.items(kind.ListValue.GetValues(), pathBytes)
	case *structpb.Value_StructValue:
		return r.fields(kind.StructValue.GetFields(), pathBytes)
	}
	return nil, r.fail("has no value, not even null")
}

const inexactInteger = "is an integer too large to carry exactly as a double; write it as a string"

func (r *reader) number(x float64) (*node, error) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil, r.fail("is not a finite number")
	}
	// A double has lost the digits that were meant. But where JSON would print it
	// as another integer than it is, they cannot come out as they went in.
	if size := math.Abs(x); size > 1<<53 && size < 1e21 && strconv.FormatFloat(x, 'f', -1, 64) != strconv.FormatFloat(x, 'f', 0, 64) {
		return nil, r.fail(inexactInteger)
	}
	if x == 0 && math.Signbit(x) { // it hashes as 0 does
		x, r.copies = 0, true
	}
	return newScalar(x, r.layer), nil
}

func (r *reader) items(values []*structpb.Value, pathBytes int) (*node, error) {
	items := make([]*node, len(values))
	for i, v := range values {
		item, err := r.value(strconv.Itoa(i), v, pathBytes)
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return newList(items, r.layer), nil
}

func (r *reader) fields(values map[string]*structpb.Value, pathBytes int) (*node, error) {
	fields := make(map[string]*node, len(values))
	for _, name := range sortedKeys(values) {
		field, err := r.value(name, values[name], pathBytes)
		if err != nil {
			return nil, err
		}
		fields[name] = field
	}
	return newMap(fields, r.layer), nil
}
