replicas: 1
logLevel: info
tls:
  enabled: false
  issuer: self-signed
