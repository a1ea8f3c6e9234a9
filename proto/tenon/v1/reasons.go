// Package tenonv1 is tenon's API: the messages of tenon.v1, the gRPC client and
// server, and the strings that its reason and condition fields hold.
package tenonv1

// Why a package is blocked. An install gets the first that applies to its most
// preferred candidate; a removal gets ReasonStillRequired.
const (
	ReasonPackageNotFound                = "PackageNotFound"
	ReasonChannelNotFound                = "ChannelNotFound"
	ReasonVersionNotFound                = "VersionNotFound"
	ReasonNoUpgradePath                  = "NoUpgradePath"
	ReasonInvalidBundle                  = "InvalidBundle"
	ReasonUnknownConstraint              = "UnknownConstraint"
	ReasonClusterIncompatible            = "ClusterIncompatible"
	ReasonForbidden                      = "Forbidden"
	ReasonConflict                       = "Conflict"
	ReasonRequiredDependencyNotSatisfied = "RequiredDependencyNotSatisfied"
	ReasonRequiredResourceNotSupported   = "RequiredResourceNotSupported"
	ReasonInstallerUnsupported           = "InstallerUnsupported"
	ReasonInvalidConfig                  = "InvalidConfig"
	ReasonStillRequired                  = "StillRequired"
)

// Why a requested package ends short of its most preferred candidate.
const (
	ReasonHeldBack = "HeldBack"
	ReasonStranded = "Stranded"
)

// Reasons of conditions, beside those that block a package.
const (
	ReasonAsExpected             = "AsExpected"
	ReasonUnhealthy              = "Unhealthy"
	ReasonDependencyNotSatisfied = "DependencyNotSatisfied"
	ReasonDependencyDegraded     = "DependencyDegraded"
)

// Reasons of warnings and findings, beside those above.
const (
	ReasonAPIAlreadyServed   = "APIAlreadyServed"
	ReasonAPIRemoved         = "APIRemoved"
	ReasonBundleNotFound     = "BundleNotFound"
	ReasonCatalogStale       = "CatalogStale"
	ReasonChannelGraph       = "ChannelGraph"
	ReasonConfigUnsupported  = "ConfigUnsupported"
	ReasonDeadEnd            = "DeadEnd"
	ReasonDependencyCycle    = "DependencyCycle"
	ReasonDeprecated         = "Deprecated"
	ReasonDuplicateBundle    = "DuplicateBundle"
	ReasonEdgesIgnored       = "EdgesIgnored"
	ReasonFileIgnored        = "FileIgnored"
	ReasonInvalidSkipRange   = "InvalidSkipRange"
	ReasonLayerSkipped       = "LayerSkipped"
	ReasonNewerChannel       = "NewerChannel"
	ReasonPartlyRead         = "PartlyRead"
	ReasonSchemaUnresolved   = "SchemaUnresolved"
	ReasonSharedInstallPlan  = "SharedInstallPlan"
	ReasonSharedWithNeighbor = "SharedWithNeighbor"
	ReasonSubchartMissing    = "SubchartMissing"
	ReasonSuspiciousProperty = "SuspiciousProperty"
	ReasonUnneeded           = "Unneeded"
	ReasonUnsupportedKind    = "UnsupportedKind"
	ReasonUpgradeLost        = "UpgradeLost"
)

// The types and statuses of a Condition.
const (
	ConditionAvailable = "Available"
	ConditionDegraded  = "Degraded"
	ConditionTrue      = "True"
	ConditionFalse     = "False"
)
