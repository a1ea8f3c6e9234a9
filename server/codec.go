package server

import (
	"runtime"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// wire is a request as it came. Decoded, it can be twenty times as large, so it
// waits for its slot in this form.
type wire []byte

// decode blames the client for a fault, where gRPC would answer Internal.
func (w wire) decode(into any) error {
	m := into.(proto.Message)
	if err := proto.Unmarshal(w, m); err != nil {
		return status.Errorf(codes.InvalidArgument, "the request is not a valid %s: %.200q", m.ProtoReflect().Descriptor().FullName(), err)
	}
	return nil
}

// encoded is a response that is ready to send.
type encoded struct {
	bytes []byte
	sent  func() // gives back its memory; nil if it is too small to count
}

// Get and Put make a response its own buffer pool, which is how gRPC tells that it has been written.
func (e *encoded) Get(length int) *[]byte { return new(make([]byte, length)) }
func (e *encoded) Put(*[]byte)            { e.sent() }

// codec is gRPC's own for protobuf, but lets wire and encoded pass as they are.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(protocodec.Name)} }

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	w, ok := v.(*wire)
	if !ok {
		return c.CodecV2.Unmarshal(data, v)
	}
	*w = data.Materialize()
	return nil
}

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	e, ok := v.(*encoded)
	switch {
	case !ok:
		return c.CodecV2.Marshal(v)
	case e.sent == nil:
		return mem.BufferSlice{mem.SliceBuffer(e.bytes)}, nil
	}
	// gRPC leaves the buffers of a broken connection to the collector.
	runtime.AddCleanup(e, func(sent func()) { sent() }, e.sent)
	return mem.BufferSlice{mem.NewBuffer(&e.bytes, e)}, nil
}
