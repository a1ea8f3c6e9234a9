package server

import (
	_ "embed"
	"errors"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// descriptorSet is proto/tenon with its comments, which generated Go leaves out.
// `make generate` writes it.
//
//go:embed descriptors.binpb
var descriptorSet []byte

// commentedDescriptors returns the files that are linked in, tenon's own with
// their comments.
func commentedDescriptors() (*protoregistry.Files, error) {
	var own descriptorpb.FileDescriptorSet
	err := proto.Unmarshal(descriptorSet, &own)
	files := new(protoregistry.Files)
	for file := range protoregistry.GlobalFiles.RangeFiles {
		if file.Package() != "tenon.v1" {
			err = errors.Join(err, files.RegisterFile(file))
		}
	}
	for _, description := range own.File { // each comes after its imports
		file, err := protodesc.NewFile(description, files)
		if err == nil {
			err = files.RegisterFile(file)
		}
		if err != nil {
			return nil, fmt.Errorf("embedded descriptor of %s: %w", description.GetName(), err)
		}
	}
	return files, err
}

// registerReflection serves both versions of reflection: many clients know only the older.
func registerReflection(rpc *grpc.Server, files *protoregistry.Files) {
	options := reflection.ServerOptions{Services: rpc, DescriptorResolver: files}
	reflectionv1.RegisterServerReflectionServer(rpc, reflection.NewServerV1(options))
	reflectionv1alpha.RegisterServerReflectionServer(rpc, reflection.NewServer(options))
}
