# What `kubectl get subscriptions,clusterserviceversions -A -o yaml` saves, cut down to the fields that matter.
apiVersion: v1
kind: List
items:
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata: {namespace: shop, name: ledger-db}
  spec: {name: ledger-db, channel: stable, source: demo}
  status: {installedCSV: ledger-db.v1.0.0}
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata: {namespace: shop, name: ledger-db.v1.0.0}
  spec: {version: 1.0.0}
  status: {phase: Succeeded}
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata: {namespace: clocks, name: timekeeper}
  spec: {name: timekeeper, channel: stable-1, source: demo}
  status: {installedCSV: timekeeper.v1.1.0}
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata: {namespace: clocks, name: timekeeper.v1.1.0}
  spec: {version: 1.1.0}
  status: {phase: Succeeded}
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata: {namespace: reports, name: insights}
  spec: {name: insights, channel: stable, source: demo}
