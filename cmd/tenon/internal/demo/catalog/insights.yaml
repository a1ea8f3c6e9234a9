# Cannot be installed: no package provides the API that it needs.
schema: olm.package
name: insights
defaultChannel: stable
---
schema: olm.channel
package: insights
name: stable
entries:
  - {name: insights.v1.0.0}
---
schema: olm.bundle
name: insights.v1.0.0
package: insights
image: registry.example.com/insights-bundle:1.0.0
properties:
  - {type: olm.package, value: {packageName: insights, version: 1.0.0}}
constraints:
  - {type: olm.gvk.required, value: {group: data.example.io, version: v1, kind: Warehouse}}
