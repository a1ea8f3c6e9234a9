package model

import "encoding/json"

// Property is a typed fact, with its value as JSON. A number keeps its digits.
type Property struct {
	Type  string
	Value json.RawMessage
}

// The built-in types of property and constraint.
const (
	TypePackage         = "olm.package"
	TypeGVK             = "olm.gvk"
	TypeLabel           = "olm.label"
	TypePackageRequired = "olm.package.required"
	TypeGVKRequired     = "olm.gvk.required"
	TypeLabelRequired   = "olm.label.required"
	TypeOLMConstraint   = "olm.constraint"
	TypeMaxOpenShift    = "olm.maxOpenShiftVersion"
	TypeDeprecated      = "olm.deprecated"
	TypeCSVMetadata     = "olm.csv.metadata"
	TypeBundleObject    = "olm.bundle.object"
	TypeOptional        = "olm.manifests.optional"
	TypeConstraint      = "tenon.constraint"
	TypeCluster         = "tenon.cluster"
	TypeConfig          = "tenon.config"
	TypeSubcharts       = "tenon.subcharts"
	TypeChartCRD        = "tenon.crd"
	TypePublished       = "tenon.openshiftVersions" // a bundle directory's com.redhat.openshift.versions
	TypeMinKube         = "tenon.minKubeVersion"    // a CSV's minKubeVersion
	TypeNativeAPI       = "tenon.nativeAPI"         // each of a CSV's nativeAPIs
	TypeKubeVersion     = "tenon.kubeVersion"       // a chart's kubeVersion
	TypeInstallModes    = "tenon.installModes"      // what a scope demands of every bundle
	TypeStoredAPI       = "tenon.storedApi"         // likewise
)
