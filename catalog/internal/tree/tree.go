package tree

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/tenon-resolver/tenon/internal/decode"
)

// maxWhole bounds a file that is held in memory whole.
const maxWhole = decode.MaxDocument

var errIrregular = errors.New("it is not a regular file")

// Tree is an open Root. It is safe for concurrent use.
type Tree struct {
	root Root
	fsys fs.FS

	mu    sync.Mutex
	reads map[string]reading // by real path
	lists map[string]uint64  // by real path, a hash of each folder that List read
}

// Root returns what t was opened from.
func (t *Tree) Root() Root { return t.root }

// Close releases the tree.
func (t *Tree) Close() {
	if disk, ok := t.fsys.(diskFS); ok && disk.root != nil {
		disk.root.Close()
	}
}

// File is a file in a tree.
type File struct {
	Path string // from the root, as a person would name it
	Real string // the same with links resolved
	Size int64
	err  error // why it cannot be read
}

// Name returns the last part of f's path.
func (f File) Name() string { return path.Base(f.Path) }

// IsDocument reports whether f is named as JSON or YAML.
func (f File) IsDocument() bool { return f.hasSuffix(".json", ".yaml", ".yml") }

// IsJSONLines reports whether f is named as JSON Lines.
func (f File) IsJSONLines() bool { return f.hasSuffix(".jsonl") }

// HasExtension reports whether f's name has a dot.
func (f File) HasExtension() bool { return path.Ext(f.Path) != "" }

// IsArchive reports whether f is named as a compressed tar archive.
func (f File) IsArchive() bool { return f.hasSuffix(".tgz", ".tar.gz") }

func (f File) hasSuffix(suffixes ...string) bool {
	for _, suffix := range suffixes {
		if n := len(f.Path) - len(suffix); n >= 0 && strings.EqualFold(f.Path[n:], suffix) {
			return true
		}
	}
	return false
}

// Find returns the file at a path from the root, ignored or not. If there is
// none, reading the result fails.
func (t *Tree) Find(name string) File {
	real, info, err := t.resolve(".", name)
	if err != nil {
		return File{Path: path.Clean(name), Real: path.Clean(name), err: err}
	}
	return newFile(path.Clean(name), real, info)
}

func newFile(name, real string, info fs.FileInfo) File {
	f := File{Path: name, Real: real, Size: info.Size()}
	if !info.Mode().IsRegular() {
		f.err = errIrregular
	}
	return f
}

// Open opens f. The caller closes it. What is read this way is in no Snapshot.
func (t *Tree) Open(f File) (fs.File, error) {
	file, _, err := t.open(f)
	return file, err
}

// Documents returns f for decode to read, given its content from Open or Stream.
func (t *Tree) Documents(f File, content io.Reader) decode.File {
	return decode.File{Name: f.Path, Content: content, Reopen: func() (io.ReadCloser, error) { return t.Open(f) }}
}

func (t *Tree) open(f File) (fs.File, fs.FileInfo, error) {
	if f.err != nil {
		return nil, nil, &decode.Error{File: f.Path, Err: f.err}
	}
	file, err := t.fsys.Open(f.Real)
	if err != nil {
		return nil, nil, &decode.Error{File: f.Path, Err: cause(err)}
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errIrregular
	}
	if err != nil {
		file.Close()
		return nil, nil, &decode.Error{File: f.Path, Err: cause(err)}
	}
	return file, info, nil
}

// Stream gives read the content of f, and records it for the Snapshot.
func (t *Tree) Stream(f File, read func(io.Reader) error) error {
	got, err := t.stream(f, read)
	t.mu.Lock()
	defer t.mu.Unlock()
	if before, ok := t.reads[f.Real]; ok {
		got.torn = before.torn || before.sum != got.sum
	}
	t.reads[f.Real] = got
	return err
}

func (t *Tree) stream(f File, read func(io.Reader) error) (reading, error) {
	now := time.Now()
	file, info, err := t.open(f)
	if err != nil {
		return reading{failed: true}, err
	}
	defer file.Close()
	var hash maphash.Hash
	hash.SetSeed(seed)
	content := io.TeeReader(namedReader{file, f.Path}, &hash)
	err = read(content)
	got := reading{stamp: stampOf(info)}
	got.settled = got.stamp.settledAt(now)
	if info.Size() > maxWhole && err != nil {
		got.partial = true // refusing it must not cost reading it
		return got, err
	}
	if _, rest := io.Copy(io.Discard, content); err == nil {
		err = rest
	}
	got.sum = hash.Sum64()
	return got, err
}

// namedReader names its file in errors.
type namedReader struct {
	file fs.File
	name string
}

func (r namedReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &decode.Error{File: r.name, Err: cause(err)}
	}
	return n, err
}

// Read returns the content of f, and records it for the Snapshot.
func (t *Tree) Read(f File) ([]byte, error) {
	var data bytes.Buffer
	err := t.Stream(f, func(r io.Reader) (err error) {
		if f.Size <= maxWhole {
			data.Grow(int(f.Size) + bytes.MinRead)
			_, err = data.ReadFrom(io.LimitReader(r, maxWhole+1))
		}
		if f.Size > maxWhole || data.Len() > maxWhole {
			return &decode.Error{File: f.Path, Err: decode.ErrTooLarge}
		}
		return err
	})
	return data.Bytes(), err
}
