package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
)

// maxEntries bounds the files and folders in a chart's folder.
const maxEntries = 100_000

var errEntries = fmt.Errorf("the number of its files and folders is %w of %d", decode.ErrLimit, maxEntries)

// Metadata returns the Chart.yaml of dir, if it is a chart.
func Metadata(dir *tree.Dir) (tree.File, bool) { return dir.File(chartFile) }

// AddFolder adds the chart in dir to spec. It fails only if the chart has no name.
func (r *Reader) AddFolder(ctx context.Context, spec *build.Spec, t *tree.Tree, dir *tree.Dir) error {
	w := folderWalk{tree: t, reading: r.start(ctx), byPath: map[string]file{}}
	fault := w.readChart(dir)
	return w.add(spec, source{files: newFiles(dir.Path, w.byPath), file: path.Join(dir.Path, chartFile), fault: fault})
}

// folderWalk reads the files that Helm would take from a folder.
type folderWalk struct {
	*reading
	tree    *tree.Tree
	rules   ignoreRules
	entries int
	byPath  map[string]file
}

// ownFiles are read as the catalog lists them, whatever .helmignore says.
var ownFiles = []string{chartFile, valuesFile, schemaFile}

func (w *folderWalk) readChart(dir *tree.Dir) error {
	for _, name := range ownFiles {
		if f, ok := dir.File(name); ok {
			w.read(name, f)
		}
	}
	w.rules = defaultRules
	if f := w.tree.Find(path.Join(dir.Path, ignoreFile)); f.Size > 0 {
		data, err := w.tree.Read(f)
		if err == nil {
			w.rules, err = readIgnoreRules(f.Path, data)
		}
		if err != nil {
			return err
		}
	}
	err := w.readFolder(tree.File{Path: dir.Path, Real: dir.Real}, "", nil)
	if _, named := errors.AsType[*decode.Error](err); err != nil && !named {
		return &decode.Error{File: dir.Path, Err: err}
	}
	return err
}

// readFolder reads a folder whose path from the chart's top is prefix. Above has
// the real paths of the folders that lead to it.
func (w *folderWalk) readFolder(folder tree.File, prefix string, above []string) error {
	if slices.Contains(above, folder.Real) {
		return nil
	}
	entries, err := w.tree.List(folder)
	if w.entries += len(entries); w.entries > maxEntries {
		return errEntries
	}
	for _, e := range entries {
		switch name := prefix + e.Name(); {
		case err != nil:
		// Those that start with two dots are the workings of a mounted ConfigMap.
		case e.Name() == ".git", strings.HasPrefix(e.Name(), ".."), slices.Contains(ownFiles, name), w.rules.exclude(name, e.IsDir):
		case e.Outside() != nil:
			w.ignored = append(w.ignored, e.Outside())
		case e.IsDir:
			err = w.readFolder(e.File, name+"/", append(above, folder.Real))
		default:
			w.read(name, e.File)
		}
		err = cmp.Or(err, w.err())
	}
	return err
}

// read keeps the fault of a file that cannot be read, for whoever needs the file.
func (w *folderWalk) read(name string, source tree.File) {
	var f file
	if w.take(source.Size) != nil {
		w.byPath[name] = file{err: &decode.Error{File: source.Path, Err: w.err()}}
		return
	}
	err := w.tree.Stream(source, func(content io.Reader) (err error) {
		f, err = newFile(io.LimitReader(content, source.Size), isParsed(name))
		return err
	})
	f.err = err
	w.byPath[name] = f
}
