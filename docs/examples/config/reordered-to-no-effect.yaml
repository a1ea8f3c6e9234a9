installs:
- package: log-agent
  config:
  - {name: zone, values: {zone: east}}
  - {name: fleet, values: {level: warn, buffer: 8Mi}}
  - {name: incident, values: {level: debug}}
cluster:
  installed:
  - package: log-agent
    version: 1.0.0
    config:
      hash: sha256:8abe3c061c44c058f504f51c66c3dcbedb9de3bd1253575a581219f37f8bafe1
      layers:
      - {name: fleet, lastObservedGeneration: 7}
      - {name: zone, lastObservedGeneration: 2}
      - {name: incident, lastObservedGeneration: 1}
