# Issues certificates.
schema: olm.package
name: keysmith
defaultChannel: stable
---
schema: olm.channel
package: keysmith
name: stable
entries:
  - {name: keysmith.v0.8.0}
  - {name: keysmith.v0.9.2, replaces: keysmith.v0.8.0}
---
schema: olm.bundle
name: keysmith.v0.8.0
package: keysmith
image: registry.example.com/keysmith-bundle:0.8.0
properties:
  - {type: olm.package, value: {packageName: keysmith, version: 0.8.0}}
  - {type: olm.gvk, value: {group: certs.example.io, version: v1, kind: Certificate}}
---
schema: olm.bundle
name: keysmith.v0.9.2
package: keysmith
image: registry.example.com/keysmith-bundle:0.9.2
properties:
  - {type: olm.package, value: {packageName: keysmith, version: 0.9.2}}
  - {type: olm.gvk, value: {group: certs.example.io, version: v1, kind: Certificate}}
