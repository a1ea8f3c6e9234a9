package layers

import "strings"

// node is an entry of the image. With none of children, file, link and fault it
// is a device or a pipe, and is left out.
type node struct {
	layer    int // the last that wrote it, or anything under it
	children map[string]*node
	file     *file
	link     string // a clean absolute path within the catalog's folder
	fault    string // why it is refused, unless a later layer removes it
}

// file is content on disk, which hard links share.
type file struct {
	path   string
	placed bool // it has left the scratch folder
}

// find returns the node at a path below n, or nil. It follows no link.
func (n *node) find(name string) *node {
	for part := range strings.FieldsFuncSeq(name, isSlash) {
		if n = n.children[part]; n == nil {
			return nil
		}
	}
	return n
}

// hide applies a whiteout to a child of n, which may be nil. A whiteout hides
// only what lower layers wrote, wherever in its own layer it stands.
func (n *node) hide(name string, layer int) {
	if n == nil || n.children[name] == nil {
		return
	}
	if child := n.children[name]; child.layer < layer {
		delete(n.children, name)
	} else {
		child.hideChildren(layer)
	}
}

// hideChildren applies an opaque whiteout to n, which may be nil.
func (n *node) hideChildren(layer int) {
	if n == nil {
		return
	}
	for name := range n.children {
		n.hide(name, layer)
	}
}
