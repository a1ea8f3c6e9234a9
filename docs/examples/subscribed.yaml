# A namespace under OLM v0. `tenon cluster --namespace shop` prints this for a real one.
installModes: [OwnNamespace]
installed:
  - {package: ledger-db, version: 1.2.0, channel: stable, installer: INSTALLER_OLM_V0, objectName: orders-db}
  - {package: keysmith, version: 0.9.2, channel: stable, installer: INSTALLER_OLM_V0, objectName: keysmith}
