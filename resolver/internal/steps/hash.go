package steps

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Callers store step ids and plan hashes as approvals, so what is hashed here
// may never change.

func appendFields(b []byte, fields ...string) []byte {
	for _, f := range fields {
		b = append(binary.BigEndian.AppendUint32(b, uint32(len(f))), f...)
	}
	return b
}

func stepID(s *tenonv1.Step) string {
	var buffer [320]byte
	sum := sha256.Sum256(appendFields(append(buffer[:0], byte(s.Action)), s.Package, s.Bundle, s.Image, s.ConfigHash))
	return string(hex.AppendEncode(buffer[:0], sum[:16]))
}

// PlanHash returns the plan hash of steps, whatever their order.
func PlanHash(steps []*tenonv1.Step) string {
	sorted := append(make([]*tenonv1.Step, 0, 8), steps...)
	slices.SortFunc(sorted, func(a, b *tenonv1.Step) int { return strings.Compare(a.Id, b.Id) })
	var buffer [320]byte
	b := buffer[:0]
	for _, s := range sorted {
		b = binary.BigEndian.AppendUint32(appendFields(b, s.Id), uint32(len(s.Resources)))
		for _, r := range s.Resources {
			b = append(appendFields(b, r.Api, r.Namespace, r.Name), byte(r.Status))
		}
	}
	sum := sha256.Sum256(b)
	return string(hex.AppendEncode(append(buffer[:0], "sha256:"...), sum[:]))
}
