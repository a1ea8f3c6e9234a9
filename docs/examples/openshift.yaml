# An OpenShift cluster with an operator that has a channel for each major version.
openshiftVersion: "4.16.9"
kubernetesVersion: v1.29.8
installed:
  - {package: timekeeper, version: 1.0.0, channel: stable-1}
  - {package: ledger-db, version: 1.0.0, channel: stable}
