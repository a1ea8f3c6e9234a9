sharedConfig:
- name: platform
  values: {domain: example.com, fleet: eu}
installs:
- package: log-agent
- package: billing
  config:
  - {name: team, values: {replicas: 3}}
