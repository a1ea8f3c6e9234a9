package config

import (
	"slices"

	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// merge lays the values that several layers give to one key over each other,
// lowest first. It returns nil if the key ends up deleted.
func merge(b *schema.Budget, name string, stack []*node) *node {
	top := stack[len(stack)-1]
	switch {
	case top.isNull():
		return nil
	case top.settled && len(stack) == 1:
		return top
	case top.fields != nil:
		return mergeMaps(b, topRun(stack, func(n *node) bool { return n.fields != nil }))
	case top.items == nil:
		return top
	case top.from.listKeys[name] != "":
		return mergeByKey(b, name, stack)
	}
	items := make([]*node, len(top.items))
	for i := range items {
		items[i] = mergeItem(b, top.items[i:i+1])
	}
	return madeOf(newList(items, top.from), []*node{top})
}

// topRun returns the longest end of stack whose values are all alike.
func topRun(stack []*node, alike func(*node) bool) []*node {
	start := len(stack)
	for start > 0 && alike(stack[start-1]) {
		start--
	}
	return stack[start:]
}

// madeOf records that the new node n is the merge of stack.
func madeOf(n *node, stack []*node) *node {
	n.settled = true
	for _, part := range stack {
		n.parts = append(n.parts, part.sources()...)
	}
	return n
}

func mergeMaps(b *schema.Budget, stack []*node) *node {
	stacks := make(map[string][]*node, len(stack[0].fields))
	for _, n := range stack {
		for name, field := range n.fields {
			stacks[name] = append(stacks[name], field)
		}
	}
	fields := make(map[string]*node, len(stacks))
	for name, stack := range stacks {
		if field := merge(b, name, stack); field != nil {
			fields[name] = field
		}
	}
	return madeOf(newMap(fields, stack[len(stack)-1].from), stack)
}

// mergeItem is merge for an item of a list, where a null is a value.
func mergeItem(b *schema.Budget, stack []*node) *node {
	if item := merge(b, "", stack); item != nil {
		return item
	}
	return stack[len(stack)-1]
}

// mergeByKey merges the items that agree in the top layer's key for this list,
// in first-seen order. An item without that key agrees with no other.
func mergeByKey(b *schema.Budget, name string, stack []*node) *node {
	top := stack[len(stack)-1]
	key := top.from.listKeys[name]
	lists := topRun(stack, func(n *node) bool { return n.items != nil && n.from.listKeys[name] == key })
	if below := stack[:len(stack)-len(lists)]; len(below) > 0 && below[len(below)-1].items != nil {
		lists = slices.Concat([]*node{merge(b, name, below)}, lists)
	}

	var stacks [][]*node
	places := map[string]int{}
	for _, list := range lists {
		if !b.Spend(len(list.items) + len(list.parts)) {
			return top
		}
		for _, item := range list.items {
			place := len(stacks)
			if id := item.fields[key]; id != nil && !id.isNull() {
				written := string(id.appendCanonical(nil))
				if first, ok := places[written]; ok {
					place = first
				}
				places[written] = place
			}
			if place == len(stacks) {
				stacks = append(stacks, nil)
			}
			stacks[place] = append(stacks[place], item)
		}
	}
	items := make([]*node, len(stacks))
	for i, stack := range stacks {
		items[i] = mergeItem(b, stack)
	}
	return madeOf(newList(items, top.from), lists)
}
