# One of two providers of queues.
schema: olm.package
name: conveyor
defaultChannel: stable
---
schema: olm.channel
package: conveyor
name: stable
entries:
  - {name: conveyor.v3.2.1}
---
schema: olm.bundle
name: conveyor.v3.2.1
package: conveyor
image: registry.example.com/conveyor-bundle:3.2.1
properties:
  - {type: olm.package, value: {packageName: conveyor, version: 3.2.1}}
  - {type: olm.gvk, value: {group: queues.example.io, version: v1, kind: Queue}}
