package tree

import (
	"context"
	"hash/maphash"
	"io"
	"io/fs"
	"time"
)

// clockTick is the coarsest clock of a file system. A file that is younger
// than this can be written again with no change to its times.
const clockTick = 2 * time.Second

var seed = maphash.MakeSeed()

// stamp is what a file system says of a file without its being read.
type stamp struct {
	size              int64
	modified, changed int64 // in nanoseconds; changed cannot be set back
	inode             uint64
}

func stampOf(info fs.FileInfo) stamp {
	s := stamp{size: info.Size()}
	if !info.ModTime().IsZero() {
		s.modified = info.ModTime().UnixNano()
	}
	s.changed, s.inode = identity(info)
	return s
}

// settledAt reports whether any write after now must change s.
func (s stamp) settledAt(now time.Time) bool {
	last := s.changed
	if last == 0 {
		last = s.modified
	}
	return last != 0 && last < now.Add(-clockTick).UnixNano()
}

// reading is how a file was when it was read.
type reading struct {
	stamp   stamp
	sum     uint64
	settled bool // an equal stamp proves equal content
	failed  bool // it could not be opened
	partial bool // it was refused for its size, and has no sum
	torn    bool // it was read twice, with different content
}

// Snapshot is what a load saw of a tree. It is not safe for concurrent use.
type Snapshot struct {
	root  Root
	names uint64
	reads map[string]reading
	lists map[string]uint64
}

// Snapshot returns a listing of t together with all that was read from t.
func (t *Tree) Snapshot(listing *Listing) *Snapshot {
	return &Snapshot{root: t.root, names: listing.names, reads: t.reads, lists: t.lists}
}

// Current reports whether the root still has the same files with the same
// content. It reads only those whose size and times leave that in doubt.
func (s *Snapshot) Current(ctx context.Context) (bool, error) {
	t, err := s.root.Open()
	if err != nil {
		return false, err
	}
	defer t.Close()
	listing, err := t.Walk(ctx)
	if err != nil || listing.names != s.names {
		return false, err
	}
	for real, was := range s.lists {
		if _, now, _ := t.list(File{Path: real, Real: real}); now != was {
			return false, nil
		}
	}
	for real, was := range s.reads {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		now, same := t.reread(real, was, listing)
		if !same {
			return false, nil
		}
		s.reads[real] = now
	}
	return true, nil
}

func (t *Tree) reread(real string, was reading, listing *Listing) (now reading, same bool) {
	if was.torn {
		return was, false
	}
	f := File{Path: real, Real: real}
	stamp, listed := listing.stamps[real]
	if !listed {
		f = t.Find(real)
		if info, err := fs.Lstat(t.fsys, real); err == nil {
			stamp = stampOf(info)
		}
	}
	switch {
	case was.failed:
	case was.partial, was.stamp.size != stamp.size:
		return was, was.stamp == stamp
	case was.settled && was.stamp == stamp:
		return was, true
	}
	now, _ = t.stream(f, func(io.Reader) error { return nil })
	return now, now.failed == was.failed && now.sum == was.sum
}
