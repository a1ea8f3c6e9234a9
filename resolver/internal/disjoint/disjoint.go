// Package disjoint keeps track of which items are joined, directly or not.
package disjoint

// Sets partitions the items 0 to n-1.
type Sets []int32

// New returns n items, each alone.
func New(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Add adds an item, alone, and returns it.
func (s *Sets) Add() int {
	*s = append(*s, int32(len(*s)))
	return len(*s) - 1
}

// Find returns the lowest item that is joined to item.
func (s Sets) Find(item int) int {
	for int(s[item]) != item {
		s[item] = s[s[item]]
		item = int(s[item])
	}
	return item
}

// Join puts a and b in one set.
func (s Sets) Join(a, b int) {
	a, b = s.Find(a), s.Find(b)
	s[max(a, b)] = int32(min(a, b))
}

// Group gathers the values whose items are joined. Groups, and the values in
// each, keep the order of values.
func Group[T any](s Sets, values []T, item func(T) int) [][]T {
	place := make([]int32, len(s)) // by set: its index in groups, plus one
	var groups [][]T
	for _, v := range values {
		set := s.Find(item(v))
		if place[set] == 0 {
			groups = append(groups, nil)
			place[set] = int32(len(groups))
		}
		groups[place[set]-1] = append(groups[place[set]-1], v)
	}
	return groups
}
