package model

import "strings"

// API is "group/version/Kind", or "version/Kind" for the core group.
type API string

// AnyVersion stands for the version of an API that is known only by group and kind.
const AnyVersion = "*"

// NewAPI joins the parts of an API.
func NewAPI(group, version, kind string) API {
	if group == "" {
		return API(version + "/" + kind)
	}
	return API(group + "/" + version + "/" + kind)
}

// Split returns the parts of an API.
func (a API) Split() (group, version, kind string) {
	first, rest, _ := strings.Cut(string(a), "/")
	if version, kind, ok := strings.Cut(rest, "/"); ok {
		return first, version, kind
	}
	return "", first, rest
}

// Valid reports whether a has two or three parts, none of them empty.
func (a API) Valid() bool {
	group, version, kind := a.Split()
	return version != "" && kind != "" && !strings.Contains(kind, "/") && (group != "" || a[0] != '/')
}

// Covers reports whether other is a, or a version of a where a has AnyVersion.
func (a API) Covers(other API) bool {
	if a == other {
		return true
	}
	group, version, kind := a.Split()
	if version != AnyVersion {
		return false
	}
	otherGroup, _, otherKind := other.Split()
	return group == otherGroup && kind == otherKind
}

// Exact reports whether a names one version.
func (a API) Exact() bool {
	_, version, _ := a.Split()
	return version != AnyVersion
}

// WithAnyVersion returns the API that covers every version of a.
func (a API) WithAnyVersion() API {
	group, _, kind := a.Split()
	return NewAPI(group, AnyVersion, kind)
}
