# Its first version holds ledger-db back.
schema: olm.package
name: audit-trail
defaultChannel: stable
---
schema: olm.channel
package: audit-trail
name: stable
entries:
  - {name: audit-trail.v1.0.0}
  - {name: audit-trail.v2.0.0, replaces: audit-trail.v1.0.0}
---
schema: olm.bundle
name: audit-trail.v1.0.0
package: audit-trail
image: registry.example.com/audit-trail-bundle:1.0.0
properties:
  - {type: olm.package, value: {packageName: audit-trail, version: 1.0.0}}
constraints:
  - {type: olm.package.required, value: {packageName: ledger-db, versionRange: "<1.3.0"}}
---
schema: olm.bundle
name: audit-trail.v2.0.0
package: audit-trail
image: registry.example.com/audit-trail-bundle:2.0.0
properties:
  - {type: olm.package, value: {packageName: audit-trail, version: 2.0.0}}
constraints:
  - {type: olm.package.required, value: {packageName: ledger-db, versionRange: ">=1.2.0"}}
