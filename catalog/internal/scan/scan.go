// Package scan tells the kinds of file in a catalog apart, and reads them all
// in parallel into one Spec.
package scan

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/catalog/internal/addon"
	"github.com/tenon-resolver/tenon/catalog/internal/bundledir"
	"github.com/tenon-resolver/tenon/catalog/internal/chart"
	"github.com/tenon-resolver/tenon/catalog/internal/fbc"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/panics"
	"github.com/tenon-resolver/tenon/internal/progress"
)

// maxWorkers bounds the memory that a load takes on a machine with many cores.
const maxWorkers = 8

// part is what a unit, or a piece of one, gave.
type part struct {
	spec   model.Spec
	bundle *bundledir.Bundle
	err    error
}

// readers are the memory that one goroutine parses in.
type readers struct {
	fbc     fbc.Reader
	bundles bundledir.Reader
}

type scanner struct {
	ctx     context.Context
	tree    *tree.Tree
	group   errgroup.Group
	readers sync.Pool
	// failed is the lowest unit known to have failed. Those before it are still
	// read, so that the error does not depend on timing.
	failed atomic.Int64
}

// Read reads all that a listing has, and reports its progress as what.
func Read(ctx context.Context, what string, t *tree.Tree, listing *tree.Listing) (*model.Spec, error) {
	units, findings := find(t, listing)
	s := scanner{ctx: ctx, tree: t}
	s.readers.New = func() any { return new(readers) }
	s.failed.Store(int64(len(units)))
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	s.group.SetLimit(workers)

	report := progress.From(ctx)
	parts := make([][]*part, len(units))
	var next, done atomic.Int64
	for range min(workers, len(units)) {
		s.group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(units)) && s.wants(i); i = next.Add(1) - 1 {
				parts[i] = s.read(i, units[i])
				report(what, int(done.Add(1)), len(units))
			}
			return nil
		})
	}
	if err := errors.Join(s.group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return join(slices.Concat(parts...), findings)
}

func (s *scanner) wants(unit int64) bool { return unit <= s.failed.Load() && s.ctx.Err() == nil }

// run fills a part of a unit.
func (s *scanner) run(unit int64, p *part, fill func(*readers) error) {
	r := s.readers.Get().(*readers)
	defer s.readers.Put(r)
	if p.err = panics.AsError(func() error { return fill(r) })(); p.err == nil {
		return
	}
	for was := s.failed.Load(); unit < was && !s.failed.CompareAndSwap(was, unit); {
		was = s.failed.Load()
	}
}

// read returns the parts of a unit, some of which may still be being filled.
func (s *scanner) read(i int64, u unit) (parts []*part) {
	last := new(part)
	s.run(i, last, func(r *readers) (err error) {
		switch u.kind {
		case chartFolder:
			err = chart.AddFolder(&last.spec, s.tree, u.dir)
		case bundleFolder:
			last.bundle, err = r.bundles.Read(s.ctx, s.tree, u.dir, u.settings)
		default:
			err = s.tree.Stream(u.file, func(content io.Reader) (err error) {
				parts, err = s.readFile(i, u, content, &last.spec)
				return err
			})
		}
		if err != nil && u.stray && len(parts) == 0 {
			last.spec.Findings = append(last.spec.Findings, ignored(u.file.Path, err))
			return nil
		}
		return err
	})
	return append(parts, last)
}

// errStopped is never reported: the fault that stopped a file comes before it.
var errStopped = errors.New("stopped")

// readFile adds an archive to spec, or returns a part for each piece of a file
// of documents. It gives pieces to idle cores, if there are any.
func (s *scanner) readFile(i int64, u unit, content io.Reader, spec *model.Spec) (parts []*part, err error) {
	if u.kind == eitherFile {
		buffered := bufio.NewReader(content)
		if head, _ := buffered.Peek(2); chart.IsArchive(head) {
			u.kind = archive
		}
		content = buffered
	}
	if u.kind == archive {
		return nil, chart.AddArchive(s.ctx, spec, u.file.Path, content)
	}
	wanted := true
	err = fbc.Split(u.file.Path, content, func(piece fbc.Piece) bool {
		p := new(part)
		parts = append(parts, p)
		parse := func() error {
			defer piece.Release()
			s.run(i, p, func(r *readers) error { return s.readPiece(&p.spec, &r.fbc, piece, u.stray) })
			return nil
		}
		if !s.group.TryGo(parse) {
			_ = parse()
		}
		wanted = s.wants(i + 1)
		return wanted
	})
	if !wanted {
		return parts, errStopped
	}
	return parts, err
}

// catalogWords are in any file that was meant to be part of a catalog.
var catalogWords = regexp.MustCompile(`schema\W+(olm|tenon)\.|` + addon.Kind)

func (s *scanner) readPiece(spec *model.Spec, r *fbc.Reader, piece fbc.Piece, stray bool) error {
	docs, err := r.Documents(piece)
	// Without its zero bytes, UTF-16 can be searched too.
	if err != nil && stray && !catalogWords.Match(bytes.ReplaceAll(piece.Data, []byte{0}, nil)) {
		spec.Findings = append(spec.Findings, ignored(piece.File, err))
		return nil
	}
	for _, doc := range docs {
		if doc.Get("schema") != nil {
			err = r.Add(spec, s.tree, piece, doc)
		} else {
			err = addon.Add(spec, piece.File, doc)
		}
		if err != nil {
			break
		}
	}
	return err
}

// join returns the first fault of parts, or else all that they have.
func join(parts []*part, findings []model.Finding) (*model.Spec, error) {
	count := 0
	for _, p := range parts {
		if p.err != nil {
			return nil, p.err
		}
		count += len(p.spec.Bundles)
	}
	all := &model.Spec{Findings: findings, Bundles: make([]model.BundleSpec, 0, count)}
	var directories []*bundledir.Bundle
	for _, p := range parts {
		all.Packages = append(all.Packages, p.spec.Packages...)
		all.Channels = append(all.Channels, p.spec.Channels...)
		all.Bundles = append(all.Bundles, p.spec.Bundles...)
		all.Deprecations = append(all.Deprecations, p.spec.Deprecations...)
		all.ConstraintTypes = append(all.ConstraintTypes, p.spec.ConstraintTypes...)
		all.Schemas = append(all.Schemas, p.spec.Schemas...)
		all.Findings = append(all.Findings, p.spec.Findings...)
		if p.bundle != nil {
			directories = append(directories, p.bundle)
		}
	}
	bundledir.AddPackages(all, directories)
	return all, nil
}
