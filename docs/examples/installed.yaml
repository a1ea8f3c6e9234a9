# A cluster that is some versions behind the demo catalog.
kubernetesVersion: v1.34.3
installed:
  - {package: ledger-db, version: 1.0.0}
  - {package: audit-trail, version: 1.0.0}
