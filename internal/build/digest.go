package build

import (
	"crypto/sha256"
	"encoding/binary"
)

type digest [sha256.Size]byte

// hasher digests a sequence of values. Each carries its length, so no two
// sequences of one shape give the same bytes.
type hasher struct{ buf []byte }

func (h *hasher) number(n int) { h.buf = binary.AppendUvarint(h.buf, uint64(n)) }

func (h *hasher) flag(set bool) {
	if set {
		h.number(1)
	} else {
		h.number(0)
	}
}

func (h *hasher) bytes(b []byte) {
	h.number(len(b))
	h.buf = append(h.buf, b...)
}

func (h *hasher) text(values ...string) {
	for _, s := range values {
		h.number(len(s))
		h.buf = append(h.buf, s...)
	}
}

// texts adds a list whose length varies.
func (h *hasher) texts(values []string) {
	h.number(len(values))
	h.text(values...)
}

// sum returns the digest, and empties h.
func (h *hasher) sum() digest {
	d := sha256.Sum256(h.buf)
	h.buf = h.buf[:0]
	return d
}
