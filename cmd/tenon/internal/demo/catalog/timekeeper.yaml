# A scheduler with a channel for each major version. Each supports only some versions of OpenShift.
schema: olm.package
name: timekeeper
defaultChannel: stable-3
---
schema: olm.channel
package: timekeeper
name: stable-1
entries:
  - {name: timekeeper.v1.0.0}
  - {name: timekeeper.v1.1.0, replaces: timekeeper.v1.0.0}
---
schema: olm.channel
package: timekeeper
name: stable-2
entries:
  - {name: timekeeper.v2.0.0, replaces: timekeeper.v1.1.0}
  - {name: timekeeper.v2.1.0, replaces: timekeeper.v2.0.0}
---
schema: olm.channel
package: timekeeper
name: stable-3
entries:
  - {name: timekeeper.v3.0.0, replaces: timekeeper.v2.1.0}
  - {name: timekeeper.v3.1.0, replaces: timekeeper.v3.0.0}
---
schema: olm.bundle
name: timekeeper.v1.0.0
package: timekeeper
image: registry.example.com/timekeeper-bundle:1.0.0
properties:
  - {type: olm.package, value: {packageName: timekeeper, version: 1.0.0}}
  - {type: olm.maxOpenShiftVersion, value: "4.16"}
---
schema: olm.bundle
name: timekeeper.v1.1.0
package: timekeeper
image: registry.example.com/timekeeper-bundle:1.1.0
properties:
  - {type: olm.package, value: {packageName: timekeeper, version: 1.1.0}}
  - {type: olm.maxOpenShiftVersion, value: "4.16"}
---
schema: olm.bundle
name: timekeeper.v2.0.0
package: timekeeper
image: registry.example.com/timekeeper-bundle:2.0.0
properties:
  - {type: olm.package, value: {packageName: timekeeper, version: 2.0.0}}
  - {type: olm.maxOpenShiftVersion, value: "4.17"}
---
schema: olm.bundle
name: timekeeper.v2.1.0
package: timekeeper
image: registry.example.com/timekeeper-bundle:2.1.0
properties:
  - {type: olm.package, value: {packageName: timekeeper, version: 2.1.0}}
  - {type: olm.maxOpenShiftVersion, value: "4.17"}
---
schema: olm.bundle
name: timekeeper.v3.0.0
package: timekeeper
image: registry.example.com/timekeeper-bundle:3.0.0
properties:
  - {type: olm.package, value: {packageName: timekeeper, version: 3.0.0}}
  - {type: olm.package.required, value: {packageName: keysmith, versionRange: ">=0.9.0"}}
---
schema: olm.bundle
name: timekeeper.v3.1.0
package: timekeeper
image: registry.example.com/timekeeper-bundle:3.1.0
properties:
  - {type: olm.package, value: {packageName: timekeeper, version: 3.1.0}}
  - {type: olm.package.required, value: {packageName: keysmith, versionRange: ">=0.9.0"}}
