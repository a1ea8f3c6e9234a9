package helm

import "slices"

// descend follows a path through the sections of p's parts. It returns the last part
// on the way, and the number of keys that lead to it.
func (p *Part) descend(path []string) (*Part, int) {
	for depth, key := range path {
		sub := p.part(key)
		if sub == nil {
			return p, depth
		}
		p = sub
	}
	return p, len(path)
}

// Sources returns the paths in the overrides that can set the value at a path in the
// release: that path, and for a global, its path in each chart above. The last one wins.
func (p *Part) Sources(path []string) [][]string {
	sources := [][]string{path}
	if _, depth := p.descend(path); depth < len(path) && path[depth] == GlobalKey {
		for above := depth - 1; above >= 0; above-- {
			sources = append(sources, slices.Concat(path[:above], path[depth:]))
		}
	}
	return sources
}

// reached is the reverse of Sources.
func (p *Part) reached(path []string) [][]string {
	owner, depth := p.descend(path)
	if depth == len(path) || path[depth] != GlobalKey {
		return [][]string{path}
	}
	var paths [][]string
	for below := range owner.All() {
		paths = append(paths, slices.Concat(path[:depth], below, path[depth:]))
	}
	return paths
}
