package model

import (
	"slices"
	"strings"
)

// InstallModes is a set of OLM's install modes.
type InstallModes uint8

// The sets of one mode.
const (
	OwnNamespace InstallModes = 1 << iota
	SingleNamespace
	MultiNamespace
	AllNamespaces
)

// InstallModeNames are the four modes, in the order of their bits.
var InstallModeNames = []string{"OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"}

// AllInstallModes is the set of all four.
const AllInstallModes = OwnNamespace | SingleNamespace | MultiNamespace | AllNamespaces

// InstallMode returns the set of one mode, which is empty if OLM has none of that name.
func InstallMode(name string) InstallModes {
	if i := slices.Index(InstallModeNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// String returns the names, joined by " and ".
func (m InstallModes) String() string {
	var names []string
	for i, name := range InstallModeNames {
		if m&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}
