package scan

import (
	"slices"

	"github.com/tenon-resolver/tenon/catalog/internal/bundledir"
	"github.com/tenon-resolver/tenon/catalog/internal/chart"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

type kind uint8

const (
	documents kind = iota
	archive
	eitherFile // a file that the user named, whatever its extension
	chartFolder
	bundleFolder
	lines     // a .jsonl file
	unmarked  // a file with no extension, which opm would read
	templates // a package's catalog-templates folder
)

// unit is a file or a folder that can be read on its own.
type unit struct {
	kind     kind
	file     tree.File
	dir      *tree.Dir
	settings bundledir.Settings
	// stray marks a file beside bundle directories, where anything may lie.
	stray bool
}

func (u unit) paths() (named, real string) {
	if u.dir != nil {
		return u.dir.Path, u.dir.Real
	}
	return u.file.Path, u.file.Real
}

type finder struct {
	tree     *tree.Tree
	units    []unit
	findings []model.Finding
}

// find returns the units of a listing, in a fixed order and each once.
func find(t *tree.Tree, listing *tree.Listing) ([]unit, []model.Finding) {
	if listing.OneFile {
		return []unit{{kind: eitherFile, file: listing.Top.Files[0]}}, nil
	}
	f := finder{tree: t}
	for _, link := range listing.Unfollowed {
		f.findings = append(f.findings, ignored(link.File, link))
	}
	f.visit(listing.Top, bundledir.Settings{}, false)

	// What links lead to is read under its own name, or else under the first link's.
	taken := map[string]bool{}
	for _, u := range f.units {
		if named, real := u.paths(); named == real {
			taken[real] = true
		}
	}
	return slices.DeleteFunc(f.units, func(u unit) bool {
		named, real := u.paths()
		again := named != real && taken[real]
		taken[real] = true
		return again
	}), f.findings
}

func (f *finder) visit(dir *tree.Dir, settings bundledir.Settings, stray bool) {
	switch metadata, isChart := chart.Metadata(dir); {
	case isChart:
		f.units = append(f.units, unit{kind: chartFolder, file: metadata, dir: dir})
		return
	case bundledir.Is(dir):
		f.units = append(f.units, unit{kind: bundleFolder, dir: dir, settings: settings})
		return
	}
	ci, hasCI := bundledir.SettingsFile(dir)
	isPackage := slices.ContainsFunc(dir.Dirs, bundledir.Is) || hasCI && (dir.Dir("catalog-templates") != nil || holdsNested(dir))
	// Bundles at the root do not make it one package's folder.
	stray = stray || isPackage && (hasCI || dir.Path != ".")
	if hasCI && isPackage {
		var err error
		if settings, err = settings.Read(f.tree, ci); err != nil {
			f.findings = append(f.findings, ignored(ci.Path, err))
		}
	}
	if folder := dir.Dir("catalog-templates"); isPackage && folder != nil {
		settings.Templates = folder.Path
		f.units = append(f.units, unit{kind: templates, dir: folder})
	}
	for _, file := range dir.Files {
		switch {
		case isPackage && hasCI && file.Path == ci.Path:
		case file.IsDocument():
			f.units = append(f.units, unit{kind: documents, file: file, stray: stray})
		case file.IsArchive():
			f.units = append(f.units, unit{kind: archive, file: file, stray: stray})
		case file.IsJSONLines():
			f.units = append(f.units, unit{kind: lines, file: file})
		case !file.HasExtension():
			f.units = append(f.units, unit{kind: unmarked, file: file})
		}
	}
	for _, child := range dir.Dirs {
		switch name := child.Name(); {
		case isPackage && (name == "catalog-templates" || name == "tests"):
			// Templates look like catalogs, and tests may hold anything.
		case isPackage && bundledir.IsDamaged(child):
			f.units = append(f.units, unit{kind: bundleFolder, dir: child, settings: settings})
		default:
			f.visit(child, settings, stray)
		}
	}
}

// holdsNested reports whether dir has bundle directories one folder further down.
func holdsNested(dir *tree.Dir) bool {
	return slices.ContainsFunc(dir.Dirs, func(child *tree.Dir) bool { return slices.ContainsFunc(child.Dirs, bundledir.Is) })
}

func ignored(file string, err error) model.Finding {
	return model.Finding{Reason: tenonv1.ReasonFileIgnored, File: file, Message: err.Error()}
}
