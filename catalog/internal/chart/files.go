package chart

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/decode"
)

const (
	chartFile        = "Chart.yaml"
	valuesFile       = "values.yaml"
	schemaFile       = "values.schema.json"
	requirementsFile = "requirements.yaml"
	subchartsFolder  = "charts/"
	crdsFolder       = "crds/"
)

// file is one file of a chart.
type file struct {
	sum  [sha256.Size]byte
	data []byte // only if isParsed
	err  error  // why it cannot be read
}

// newFile reads a file, and keeps its content if it is wanted.
func newFile(content io.Reader, wanted bool) (f file, err error) {
	sum := sha256.New()
	if wanted {
		f.data, err = io.ReadAll(io.TeeReader(content, sum))
	} else {
		_, err = io.Copy(sum, content)
	}
	sum.Sum(f.sum[:0])
	return f, err
}

// isParsed reports whether the file at a path from a chart's top says anything of
// the chart's values or APIs, or of a subchart's.
func isParsed(name string) bool {
	for {
		rest, ok := strings.CutPrefix(name, subchartsFolder)
		if !ok {
			return isCRDFile(name) || slices.Contains([]string{chartFile, valuesFile, schemaFile, requirementsFile}, name)
		}
		if _, name, ok = strings.Cut(rest, "/"); !ok {
			return path.Ext(rest) == ".tgz"
		}
	}
}

// isCRDFile leaves out the ._ files that macOS puts in archives.
func isCRDFile(name string) bool {
	return strings.HasPrefix(name, crdsFolder) && !strings.Contains(name, "/._") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// files are the files in a folder, at any depth.
type files struct {
	label  string // names the folder in messages
	prefix string // of each of paths
	paths  []string
	byPath map[string]file
}

func newFiles(label string, byPath map[string]file) files {
	return files{label: label, paths: slices.Sorted(maps.Keys(byPath)), byPath: byPath}
}

// name names a file in messages. A label may be a URL, which path.Join would spoil.
func (c files) name(file string) string {
	return strings.TrimPrefix(c.label+"/"+strings.TrimSuffix(file, "/"), "./")
}

func (c files) get(name string) (file, bool) {
	f, ok := c.byPath[c.prefix+name]
	return f, ok
}

func (c files) has(name string) bool {
	_, ok := c.get(name)
	return ok
}

// within returns the files of a folder in c, whose name ends with a slash.
func (c files) within(folder string) files {
	c.label, c.prefix = c.name(folder), c.prefix+folder
	start, _ := slices.BinarySearch(c.paths, c.prefix)
	end := start
	for end < len(c.paths) && strings.HasPrefix(c.paths[end], c.prefix) {
		end++
	}
	c.paths = c.paths[start:end]
	return c
}

// entries returns the names in the folder itself. That of a folder ends with a slash.
func (c files) entries() []string {
	var names []string
	for _, name := range c.paths {
		names = append(names, strings.SplitAfterN(name[len(c.prefix):], "/", 2)[0])
	}
	return slices.Compact(names)
}

// digest covers the path and content of each file, and nothing else.
func (c files) digest() string {
	sum := sha256.New()
	for _, name := range c.paths {
		fmt.Fprintf(sum, "%x %q\n", c.byPath[name].sum, name[len(c.prefix):])
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// parse returns the first document of a file, or nil.
func (c files) parse(name string) (decode.Value, error) {
	f, _ := c.get(name)
	docs, err := decode.ParseRequest(c.name(name), f.data)
	if err = cmp.Or(f.err, err); err != nil || len(docs) == 0 {
		return nil, err
	}
	return docs[0], nil
}
