# The other provider of queues.
schema: olm.package
name: mailroom
defaultChannel: stable
---
schema: olm.channel
package: mailroom
name: stable
entries:
  - {name: mailroom.v1.7.0}
---
schema: olm.bundle
name: mailroom.v1.7.0
package: mailroom
image: registry.example.com/mailroom-bundle:1.7.0
properties:
  - {type: olm.package, value: {packageName: mailroom, version: 1.7.0}}
  - {type: olm.gvk, value: {group: queues.example.io, version: v1, kind: Queue}}
---
schema: olm.deprecations
package: mailroom
entries:
  - reference: {schema: olm.package}
    message: mailroom is no longer maintained. Use conveyor.
