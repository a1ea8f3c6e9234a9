package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/limits"
)

const stdinPath = "-"

// inputs opens the files that flags name. One of them may be standard input.
type inputs struct {
	stdin io.Reader // nil once it is taken
}

func inputName(path string) string {
	if path == stdinPath {
		return "stdin"
	}
	return path
}

func (in *inputs) open(path string) (io.ReadCloser, error) {
	if path != stdinPath {
		file, err := os.Open(path)
		return file, readError(path, err)
	}
	if in.stdin == nil {
		return nil, errors.New("only one flag can read standard input")
	}
	stdin := in.stdin
	in.stdin = nil
	return io.NopCloser(stdin), nil
}

func (in *inputs) read(path string) ([]byte, error) {
	file, err := in.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limits.RequestBytes+1))
	if len(data) > limits.RequestBytes {
		return nil, tooLarge(inputName(path))
	}
	return data, readError(path, err)
}

// decode reads a JSON or YAML file into m.
func (in *inputs) decode(path string, m proto.Message) error {
	data, err := in.read(path)
	if err != nil {
		return err
	}
	return decode.Message(inputName(path), data, m)
}

func readError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", inputName(path), err)
}

// checkSize refuses in process what a server would refuse on the wire.
func checkSize(name string, req proto.Message) error {
	if proto.Size(req) > limits.RequestBytes {
		return tooLarge(name)
	}
	return nil
}

func tooLarge(name string) error {
	return status.Errorf(codes.ResourceExhausted, "%s is larger than the limit of %d MiB", name, limits.RequestBytes>>20)
}
