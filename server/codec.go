package server

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// malformedField is an unknown field that holds why a message could not be
// decoded. Protobuf reserves the number, so no schema can ever have it.
const malformedField = protowire.FirstReservedNumber

// codec is gRPC's own for protobuf, but a request that it cannot decode comes
// out empty and marked, for checkDecoded to refuse. gRPC would turn an error
// from here into Internal, which blames the server for the client's fault.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(protocodec.Name)} }

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	err := c.CodecV2.Unmarshal(data, v)
	m, ok := v.(proto.Message)
	if err == nil || !ok {
		return err
	}
	proto.Reset(m)
	m.ProtoReflect().SetUnknown(protowire.AppendString(protowire.AppendTag(nil, malformedField, protowire.BytesType), err.Error()))
	return nil
}

// checkDecoded returns an InvalidArgument error for a request that codec marked.
func checkDecoded(v any) error {
	m, ok := v.(proto.Message)
	if !ok {
		return nil
	}
	unknown := m.ProtoReflect().GetUnknown()
	number, kind, n := protowire.ConsumeTag(unknown)
	if number != malformedField || kind != protowire.BytesType {
		return nil
	}
	cause, _ := protowire.ConsumeString(unknown[n:])
	return status.Errorf(codes.InvalidArgument, "the request is not a valid %s: %.200q", m.ProtoReflect().Descriptor().FullName(), cause)
}
