# Fleet add-ons: each is a package with one unversioned bundle.
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: log-viewer
spec:
  dependencies:
    - name: token-broker
      type: Optional
      message: Logs of other clusters cannot be shown without it.
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: token-broker
