dependencies:
  - type: olm.package
    value: {packageName: ledger-db, version: ">=1.2.0 <2.0.0"}
  - type: olm.gvk
    value: {group: queues.example.io, version: v1, kind: Queue}
