package tree

import (
	"io/fs"
	"syscall"
)

// identity returns when a file's inode last changed, and its number.
func identity(info fs.FileInfo) (changed int64, inode uint64) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctimespec.Nano(), stat.Ino
	}
	return 0, 0
}
