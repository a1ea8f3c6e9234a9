{schema: olm.package, name: shop, defaultChannel: stable}
---
{schema: olm.channel, package: shop, name: stable, entries: [{name: shop.v1.0.0}]}
---
schema: olm.bundle
package: shop
name: shop.v1.0.0
image: example.com/shop:1.0.0
properties:
- {type: olm.package, value: {packageName: shop, version: 1.0.0}}
- {type: olm.package.required, value: {packageName: queue, versionRange: ">=2.0.0"}}
---
{schema: olm.package, name: queue, defaultChannel: stable}
---
{schema: olm.channel, package: queue, name: stable, entries: [{name: queue.v2.1.0}]}
---
schema: olm.bundle
package: queue
name: queue.v2.1.0
image: example.com/queue:2.1.0
properties:
- {type: olm.package, value: {packageName: queue, version: 2.1.0}}
