schema: olm.package
name: log-agent
defaultChannel: stable
---
schema: olm.channel
package: log-agent
name: stable
entries: [{name: log-agent.v1.0.0}]
---
schema: olm.bundle
package: log-agent
name: log-agent.v1.0.0
image: registry.example.com/log-agent:1.0.0
properties:
- type: olm.package
  value: {packageName: log-agent, version: 1.0.0}
---
schema: olm.package
name: billing
defaultChannel: stable
---
schema: olm.channel
package: billing
name: stable
entries: [{name: billing.v1.0.0}]
---
schema: olm.bundle
package: billing
name: billing.v1.0.0
image: registry.example.com/billing:1.0.0
properties:
- type: olm.package
  value: {packageName: billing, version: 1.0.0}
- type: tenon.config
  value:
    defaults: {replicas: 1}
    schema:
      additionalProperties: false
      properties:
        replicas: {type: integer}
        domain: {type: string}
