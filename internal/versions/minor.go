package versions

import (
	"cmp"
	"fmt"
)

// OpenShift 4.y runs Kubernetes 1.(y+13), and 4.23 is also 5.0.
const (
	kubernetesOffset = 13
	LastOpenShift4   = 23
)

// CompareMinor compares the major and minor numbers of versions that are not zero.
func CompareMinor(a, b Version) int {
	aMajor, aMinor := a.MajorMinor()
	bMajor, bMinor := b.MajorMinor()
	return cmp.Or(cmp.Compare(aMajor, bMajor), cmp.Compare(aMinor, bMinor))
}

// KubernetesOf returns the minor version of Kubernetes that an OpenShift runs, or "".
func KubernetesOf(openShift Version) string {
	switch major, minor := openShift.MajorMinor(); major {
	case 4:
		return fmt.Sprint("1.", minor+kubernetesOffset)
	case 5:
		return fmt.Sprint("1.", minor+LastOpenShift4+kubernetesOffset)
	}
	return ""
}

// Minor returns a version's "major.minor".
func (v Version) Minor() string {
	major, minor := v.MajorMinor()
	return fmt.Sprintf("%d.%d", major, minor)
}

// NextOpenShift returns the release after v, by the numbering that leads to goal.
func NextOpenShift(v, goal Version) Version {
	major, minor := v.MajorMinor()
	if goalMajor, _ := goal.MajorMinor(); major == 4 && goalMajor == 5 && minor+1 >= LastOpenShift4 {
		return minorVersion(5, minor+1-LastOpenShift4)
	}
	return NextMinor(v)
}

// NextMinor returns the minor version after v's.
func NextMinor(v Version) Version {
	major, minor := v.MajorMinor()
	return minorVersion(major, minor+1)
}

func minorVersion(major, minor uint64) Version {
	v, _ := Parse(fmt.Sprintf("%d.%d.0", major, minor)) // it is well formed
	return v
}
