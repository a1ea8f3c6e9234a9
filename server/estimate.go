package server

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// What a request is taken to hold while it is answered. Its size alone tells too
// little: a megabyte of small values takes many times the memory of one long text.
const (
	bytesPerCall  = 256 << 10
	bytesPerByte  = 5
	bytesPerField = 170
)

// memory estimates what answering w takes, without decoding it. The resolver asks
// for more if the request turns out to reach further.
func (w wire) memory(of protoreflect.MessageDescriptor) int64 {
	return bytesPerCall + bytesPerByte*int64(len(w)) + bytesPerField*w.fields(of, protowire.DefaultRecursionLimit)
}

// fields counts the fields at every depth, as far as decoding would get.
func (w wire) fields(of protoreflect.MessageDescriptor, depth int) (count int64) {
	for len(w) > 0 && depth > 0 {
		number, kind, tagLength := protowire.ConsumeTag(w)
		if tagLength < 0 {
			break
		}
		length := protowire.ConsumeFieldValue(number, kind, w[tagLength:])
		if length < 0 {
			break
		}
		if field := of.Fields().ByNumber(number); field != nil && field.Message() != nil && kind == protowire.BytesType {
			inner, _ := protowire.ConsumeBytes(w[tagLength:])
			count += wire(inner).fields(field.Message(), depth-1)
		}
		count, w = count+1, w[tagLength+length:]
	}
	return count
}
