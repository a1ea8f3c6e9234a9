# An optional dependency of storefront.
schema: olm.package
name: search-index
defaultChannel: stable
---
schema: olm.channel
package: search-index
name: stable
entries:
  - {name: search-index.v0.5.0}
---
schema: olm.bundle
name: search-index.v0.5.0
package: search-index
image: registry.example.com/search-index-bundle:0.5.0
properties:
  - {type: olm.package, value: {packageName: search-index, version: 0.5.0}}
  - {type: olm.gvk, value: {group: search.example.io, version: v1, kind: Index}}
