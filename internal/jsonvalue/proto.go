package jsonvalue

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"
)

// FromProto returns v as JSON. A number that JSON cannot hold gives text that
// Canonical refuses.
func FromProto(v *structpb.Value) json.RawMessage {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		return Quote(kind.StringValue)
	case *structpb.Value_BoolValue:
		return strconv.AppendBool(nil, kind.BoolValue)
	case *structpb.Value_NumberValue:
		return jsontext.AppendFloat(nil, kind.NumberValue, 64)
	case *structpb.Value_ListValue:
		var elements []json.RawMessage
		for _, element := range kind.ListValue.GetValues() {
			elements = append(elements, FromProto(element))
		}
		return appendList(nil, elements)
	case *structpb.Value_StructValue:
		members := make([]member, 0, 4)
		for key, value := range kind.StructValue.GetFields() {
			members = append(members, member{Quote(key), FromProto(value)})
		}
		return appendObject(make([]byte, 0, 96), sortMembers(members))
	}
	return Null
}

// ToProto converts a value. A number that a double cannot hold becomes a string.
// With keepDigits, so does one that a double would spell otherwise, such as 1.20.
func ToProto(value json.RawMessage, keepDigits bool) *structpb.Value {
	switch value[0] {
	case 'n':
		return structpb.NewNullValue()
	case 't', 'f':
		return structpb.NewBoolValue(value[0] == 't')
	case '"':
		return structpb.NewStringValue(unquote(value))
	case '[':
		list := &structpb.ListValue{}
		for _, element := range split(nil, value) {
			list.Values = append(list.Values, ToProto(element, keepDigits))
		}
		return structpb.NewListValue(list)
	case '{':
		members := ReadFields(value).members
		fields := make(map[string]*structpb.Value, len(members))
		for _, m := range members {
			fields[unquote(m.key)] = ToProto(m.value, keepDigits)
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	}
	number, err := json.Number(value).Float64()
	if err != nil || keepDigits && !bytes.Equal(jsontext.AppendFloat(nil, number, 64), value) {
		return structpb.NewStringValue(string(value))
	}
	return structpb.NewNumberValue(number)
}
