package decode

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenon-resolver/tenon/internal/text"
)

// scalar converts v for a field that is not a message.
func (r messageReader) scalar(v Value, field protoreflect.FieldDescriptor) (protoreflect.Value, *Error) {
	kind := field.Kind()
	if !v.isScalar() {
		if kind == protoreflect.StringKind {
			return protoreflect.Value{}, v.mismatch("text")
		}
		return protoreflect.Value{}, v.mismatch("a single value")
	}
	text := v.Text()
	switch kind {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text), nil
	case protoreflect.EnumKind:
		number, err := r.enum(v, field.Enum().Values())
		return protoreflect.ValueOfEnum(number), err
	case protoreflect.BoolKind:
		if kind, text := yaml11Scalar(text); kind == Bool {
			return protoreflect.ValueOfBool(text == "true"), nil
		}
		return protoreflect.Value{}, v.errorf("%s is not true or false", quote(text))
	case protoreflect.Int32Kind:
		i, err := v.integer(math.MinInt32, math.MaxInt32)
		return protoreflect.ValueOfInt32(int32(i)), err
	case protoreflect.Uint32Kind:
		i, err := v.integer(0, math.MaxUint32)
		return protoreflect.ValueOfUint32(uint32(i)), err
	case protoreflect.Int64Kind:
		i, err := v.integer(math.MinInt64, math.MaxInt64)
		return protoreflect.ValueOfInt64(i), err
	}
	return protoreflect.Value{}, v.errorf("a field of type %s cannot be read from a file", kind)
}

// integer reads a decimal integer, which may be quoted or written as 2.0 or 1e3.
func (v Value) integer(least, most int64) (int64, *Error) {
	text := v.Text()
	i, err := strconv.ParseInt(text, 10, 64)
	if err != nil && isJSONNumber(text) {
		if f, bad := strconv.ParseFloat(text, 64); bad == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
			i, err = int64(f), nil
		}
	}
	if err != nil || i < least || i > most {
		return 0, v.errorf("%s is not a whole number from %d to %d", quote(text), least, most)
	}
	return i, nil
}

var enumSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// enum finds a value by its name, its number, or its name less the prefix that
// all share, in any case.
func (r messageReader) enum(v Value, values protoreflect.EnumValueDescriptors) (protoreflect.EnumNumber, *Error) {
	written := v.Text()
	if value := values.ByName(protoreflect.Name(written)); value != nil {
		return value.Number(), nil
	}
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
	typed := enumSeparators.Replace(written)
	var names []string
	for i := range values.Len() {
		value := values.Get(i)
		full := string(value.Name())
		short := strings.TrimPrefix(full, prefix)
		if strings.EqualFold(typed, enumSeparators.Replace(full)) || strings.EqualFold(typed, enumSeparators.Replace(short)) ||
			v.Kind() == Number && written == strconv.Itoa(int(value.Number())) {
			return value.Number(), nil
		}
		if i == 0 {
			continue
		}
		if strings.HasPrefix(strings.ToUpper(written), prefix) {
			names = append(names, full)
		} else {
			names = append(names, strings.ToLower(short))
		}
	}
	if r.lenient {
		return 0, nil
	}
	return 0, v.errorf("unknown value %s%s", quote(written), text.Hint(written, names))
}
