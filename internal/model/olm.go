package model

// SubstitutesFor is the annotation of a CSV that makes its build metadata its release.
const SubstitutesFor = "olm.substitutesFor"

// CRD is what a bundle's manifest says of one kind's versions.
type CRD struct {
	Versions []API // served or not
	Storage  API   // the one that objects are written in, or empty
}

// RelatedImage is an image that a bundle needs where it runs.
type RelatedImage struct {
	Name  string `json:"name"`
	Image string `json:"image"`
}

// Published is the versions of OpenShift whose catalogs list a bundle.
type Published struct {
	Text string // completes "is published for OpenShift ...": "4.12 and later"
	// Includes reports whether a cluster's version is among them.
	Includes func(openShift Version) bool
}

// AppliedByOLM reports whether OLM v0 can apply a manifest of this API. Like
// OLM, it goes by the kind alone.
func AppliedByOLM(api API) bool {
	switch _, _, kind := api.Split(); kind {
	case "ClusterServiceVersion", "CustomResourceDefinition", "Secret", "ConfigMap", "Service", "ServiceAccount",
		"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "PrometheusRule", "ServiceMonitor",
		"PodDisruptionBudget", "PriorityClass", "VerticalPodAutoscaler", "NetworkPolicy",
		"ConsoleYAMLSample", "ConsoleQuickStart", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin":
		return true
	}
	return false
}

// AppliedByOLMv1 is AppliedByOLM for OLM v1, which knows one more kind.
func AppliedByOLMv1(api API) bool {
	_, _, kind := api.Split()
	return kind == "PodMonitor" || AppliedByOLM(api)
}
