replicas: 3
adminPassword: correct-horse
tls:
  enabled: true
  issuer: null
