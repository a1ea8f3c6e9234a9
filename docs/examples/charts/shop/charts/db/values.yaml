enabled: true
port: 5432
securityContext: {runAsUser: 1001}
