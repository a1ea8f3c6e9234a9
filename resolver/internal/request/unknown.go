package request

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// CheckKnown refuses a message that holds a field or an enum value which this
// release does not know, or a value that is nested too deeply.
func CheckKnown(m proto.Message) error {
	if f := findUnknown(m.ProtoReflect()); f != nil {
		if f.path == "" {
			f.path = ".request"
		}
		return Errorf(f.kind, "%s: %s", f.path[1:], f.cause)
	}
	return nil
}

// fault is built from the inside out, so that a good message costs no path.
type fault struct {
	kind        ErrorKind
	path, cause string
}

func findUnknown(m protoreflect.Message) *fault {
	switch v := m.Interface().(type) {
	case *structpb.Struct:
		return checkDepth(structpb.NewStructValue(v))
	case *structpb.Value:
		return checkDepth(v)
	}
	if raw := m.GetUnknown(); len(raw) > 0 {
		number, _, _ := protowire.ConsumeTag(raw)
		return &fault{kind: Malformed, cause: fmt.Sprintf("%s has no field number %d in this release", m.Descriptor().Name(), number)}
	}
	for _, field := range nestedFields[m.Descriptor()] {
		if !m.Has(field) {
			continue
		}
		if f := findUnknownIn(field, m.Get(field)); f != nil {
			f.path = "." + field.JSONName() + f.path
			return f
		}
	}
	return nil
}

func findUnknownIn(field protoreflect.FieldDescriptor, value protoreflect.Value) *fault {
	switch {
	case field.IsList():
		list := value.List()
		for i := range list.Len() {
			if f := findUnknown(list.Get(i).Message()); f != nil {
				f.path = fmt.Sprintf("[%d]%s", i, f.path)
				return f
			}
		}
	case field.Kind() == protoreflect.MessageKind:
		return findUnknown(value.Message())
	case field.Enum().Values().ByNumber(value.Enum()) == nil:
		return &fault{kind: Malformed, cause: fmt.Sprintf("%s has no value %d in this release", field.Enum().Name(), value.Enum())}
	}
	return nil
}

func checkDepth(v *structpb.Value) *fault {
	if deeperThan(v, limits.Nesting) {
		return &fault{kind: OverLimit, cause: fmt.Sprintf("nested deeper than the limit of %d levels", limits.Nesting)}
	}
	return nil
}

func deeperThan(v *structpb.Value, levels int) bool {
	if levels == 0 {
		return v.GetStructValue() != nil || v.GetListValue() != nil
	}
	for _, field := range v.GetStructValue().GetFields() {
		if deeperThan(field, levels-1) {
			return true
		}
	}
	for _, item := range v.GetListValue().GetValues() {
		if deeperThan(item, levels-1) {
			return true
		}
	}
	return false
}

// nestedFields has, for each message of the API, the fields that can hold something
// unknown. Its maps hold only strings, and it has no list of enums.
var nestedFields = func() map[protoreflect.MessageDescriptor][]protoreflect.FieldDescriptor {
	all := make(map[protoreflect.MessageDescriptor][]protoreflect.FieldDescriptor)
	var add func(protoreflect.MessageDescriptors)
	add = func(messages protoreflect.MessageDescriptors) {
		for i := range messages.Len() {
			m := messages.Get(i)
			for j := range m.Fields().Len() {
				if field := m.Fields().Get(j); (field.Message() != nil || field.Enum() != nil) && !field.IsMap() {
					all[m] = append(all[m], field)
				}
			}
			add(m.Messages())
		}
	}
	protoregistry.GlobalFiles.RangeFilesByPackage(tenonv1.File_tenon_v1_request_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		add(file.Messages())
		return true
	})
	return all
}()
