sharedConfig:
- name: platform
  values: {global: {domain: example.com, fleet: eu}}
installs:
- package: shop
  config:
  - {name: team, values: {db: {securityContext: {runAsUser: null}}}}
