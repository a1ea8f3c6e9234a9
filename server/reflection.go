package server

import (
	_ "embed"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// descriptorSet is proto/tenon with its comments, which generated Go leaves out.
// `make generate` writes it.
//
//go:embed descriptors.binpb
var descriptorSet []byte

// descriptors finds tenon's own files with their comments, and all others
// among those that are linked in.
type descriptors struct{ own *protoregistry.Files }

func commentedDescriptors() (descriptors, error) {
	d := descriptors{own: new(protoregistry.Files)}
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(descriptorSet, &set); err != nil {
		return d, fmt.Errorf("embedded descriptors: %w", err)
	}
	for _, description := range set.File { // each comes after its imports
		file, err := protodesc.NewFile(description, d)
		if err == nil {
			err = d.own.RegisterFile(file)
		}
		if err != nil {
			return d, fmt.Errorf("embedded descriptor of %s: %w", description.GetName(), err)
		}
	}
	return d, nil
}

func (d descriptors) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	if file, err := d.own.FindFileByPath(path); err == nil {
		return file, nil
	}
	return protoregistry.GlobalFiles.FindFileByPath(path)
}

func (d descriptors) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if found, err := d.own.FindDescriptorByName(name); err == nil {
		return found, nil
	}
	return protoregistry.GlobalFiles.FindDescriptorByName(name)
}

// registerReflection serves both versions of reflection: many clients know only the older.
func registerReflection(rpc *grpc.Server, d descriptors) {
	options := reflection.ServerOptions{Services: rpc, DescriptorResolver: d}
	reflectionv1.RegisterServerReflectionServer(rpc, reflection.NewServerV1(options))
	reflectionv1alpha.RegisterServerReflectionServer(rpc, reflection.NewServer(options))
}
