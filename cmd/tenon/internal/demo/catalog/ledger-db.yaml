# A database with an upgrade path, which gains a dependency on the way.
schema: olm.package
name: ledger-db
defaultChannel: stable
---
schema: olm.channel
package: ledger-db
name: stable
entries:
  - {name: ledger-db.v1.0.0}
  - {name: ledger-db.v1.1.0, replaces: ledger-db.v1.0.0}
  - {name: ledger-db.v1.2.0, replaces: ledger-db.v1.1.0}
  - {name: ledger-db.v1.3.0, replaces: ledger-db.v1.2.0}
  - {name: ledger-db.v1.4.0, replaces: ledger-db.v1.3.0}
---
schema: olm.channel
package: ledger-db
name: fast
entries:
  - {name: ledger-db.v1.4.0}
  - {name: ledger-db.v2.0.0, replaces: ledger-db.v1.4.0}
---
schema: olm.bundle
name: ledger-db.v1.0.0
package: ledger-db
image: registry.example.com/ledger-db-bundle:1.0.0
properties:
  - {type: olm.package, value: {packageName: ledger-db, version: 1.0.0}}
  - {type: olm.gvk, value: {group: ledger.example.io, version: v1, kind: Database}}
---
schema: olm.bundle
name: ledger-db.v1.1.0
package: ledger-db
image: registry.example.com/ledger-db-bundle:1.1.0
properties:
  - {type: olm.package, value: {packageName: ledger-db, version: 1.1.0}}
  - {type: olm.gvk, value: {group: ledger.example.io, version: v1, kind: Database}}
---
schema: olm.bundle
name: ledger-db.v1.2.0
package: ledger-db
image: registry.example.com/ledger-db-bundle:1.2.0
properties:
  - {type: olm.package, value: {packageName: ledger-db, version: 1.2.0}}
  - {type: olm.gvk, value: {group: ledger.example.io, version: v1, kind: Database}}
constraints:
  - {type: olm.gvk.required, value: {group: certs.example.io, version: v1, kind: Certificate}}
---
schema: olm.bundle
name: ledger-db.v1.3.0
package: ledger-db
image: registry.example.com/ledger-db-bundle:1.3.0
properties:
  - {type: olm.package, value: {packageName: ledger-db, version: 1.3.0}}
  - {type: olm.gvk, value: {group: ledger.example.io, version: v1, kind: Database}}
constraints:
  - {type: olm.gvk.required, value: {group: certs.example.io, version: v1, kind: Certificate}}
---
schema: olm.bundle
name: ledger-db.v1.4.0
package: ledger-db
image: registry.example.com/ledger-db-bundle:1.4.0
properties:
  - {type: olm.package, value: {packageName: ledger-db, version: 1.4.0}}
  - {type: olm.gvk, value: {group: ledger.example.io, version: v1, kind: Database}}
constraints:
  - {type: olm.gvk.required, value: {group: certs.example.io, version: v1, kind: Certificate}}
---
schema: olm.bundle
name: ledger-db.v2.0.0
package: ledger-db
image: registry.example.com/ledger-db-bundle:2.0.0
properties:
  - {type: olm.package, value: {packageName: ledger-db, version: 2.0.0}}
  - {type: olm.gvk, value: {group: ledger.example.io, version: v2, kind: Database}}
constraints:
  - {type: olm.gvk.required, value: {group: certs.example.io, version: v1, kind: Certificate}}
