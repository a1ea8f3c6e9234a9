package render

// deepest bounds indentation. What lies deeper starts a tree of its own.
const deepest = 8

var verbColors = map[verb]color{install: green, upgrade: cyan, downgrade: yellow, reconfigure: cyan, remove: yellow, keep: faint, absent: faint, blocked: red}

// tree is the table of a plan's packages, each dependency under what needs it.
// A package has one full row, and is only named wherever else it is needed.
type tree struct {
	rows   [][]cell
	shown  []*entry
	placed map[*entry]bool
	roots  []*entry
}

// newTree leaves out the installed packages that worth refuses, unless one that
// is shown needs them.
func newTree(all []*entry, worth func(*entry) bool) *tree {
	t := &tree{placed: map[*entry]bool{}}
	needed := map[*entry]bool{}
	for _, e := range all {
		if worth(e) {
			for _, dependency := range e.needs {
				needed[dependency] = true
			}
		}
	}
	// The second pass finds the members of cycles that nothing else leads to.
	for _, pass := range []func(*entry) bool{
		func(e *entry) bool { return e.verb() != blocked && (e.asked || !needed[e]) },
		func(e *entry) bool { return e.verb() != blocked },
		func(*entry) bool { return true },
	} {
		for _, e := range all {
			if worth(e) && pass(e) {
				t.addRoot(e)
			}
		}
	}
	return t
}

func (t *tree) addRoot(root *entry) {
	for t.roots = []*entry{root}; len(t.roots) > 0; t.roots = t.roots[1:] {
		if e := t.roots[0]; !t.placed[e] {
			t.add(e, "", "", 0)
		}
	}
}

func (t *tree) add(e *entry, branch, trunk string, depth int) {
	t.placed[e] = true
	t.shown = append(t.shown, e)
	from := joined("/", e.Catalog, e.Channel)
	t.rows = append(t.rows, []cell{{string(e.verb()), verbColors[e.verb()]}, {text: branch + e.Package}, {text: e.versions()}, {from, faint}, e.status()})
	for i, dependency := range e.needs {
		branch, below := trunk+"├─ ", trunk+"│  "
		if i == len(e.needs)-1 {
			branch, below = trunk+"└─ ", trunk+"   "
		}
		switch {
		case t.placed[dependency]:
			t.addReference(dependency, branch, "(see above)")
		case dependency.asked || dependency.verb() == blocked:
			t.addReference(dependency, branch, "(see below)")
		case depth == deepest:
			t.addReference(dependency, branch, "(see below)")
			t.roots = append(t.roots, dependency)
		default:
			t.add(dependency, branch, below, depth+1)
		}
	}
}

func (t *tree) addReference(e *entry, branch, where string) {
	t.rows = append(t.rows, []cell{{}, {text: branch + e.Package}, {where, faint}})
}
