package server

import (
	"testing"

	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

func TestReflectionIsCommentedAndCurrent(t *testing.T) {
	r := start(t, setup{})
	stream := must(reflectionv1.NewServerReflectionClient(r.conn).ServerReflectionInfo(t.Context()))(t)
	must(0, stream.Send(&reflectionv1.ServerReflectionRequest{
		MessageRequest: &reflectionv1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: "tenon.v1.ResolverService"},
	}))(t)
	var set descriptorpb.FileDescriptorSet
	for _, wire := range must(stream.Recv())(t).GetFileDescriptorResponse().GetFileDescriptorProto() {
		file := new(descriptorpb.FileDescriptorProto)
		must(0, proto.Unmarshal(wire, file))(t)
		set.File = append(set.File, file)
	}
	served := must(protodesc.NewFiles(&set))(t)

	field := must(served.FindDescriptorByName("tenon.v1.Install.package"))(t)
	wantWords(t, field.ParentFile().SourceLocations().ByDescriptor(field).LeadingComments, "name")

	protoregistry.GlobalFiles.RangeFilesByPackage("tenon.v1", func(compiled protoreflect.FileDescriptor) bool {
		got := protodesc.ToFileDescriptorProto(must(served.FindFileByPath(compiled.Path()))(t))
		got.SourceCodeInfo = nil
		if !proto.Equal(got, protodesc.ToFileDescriptorProto(compiled)) {
			t.Errorf("%s differs from the generated code: run `make generate`", compiled.Path())
		}
		return true
	})
}
