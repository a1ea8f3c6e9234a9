//go:build !linux && !darwin

package tree

import "io/fs"

// identity knows nothing here, which leaves a file's size and time to go by.
func identity(fs.FileInfo) (changed int64, inode uint64) { return 0, 0 }
