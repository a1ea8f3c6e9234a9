properties:
  - type: tenon.constraint
    value:
      type: olm.package.required
      value: {packageName: search-index}
      intent: Optional
      message: Product search is off without it.
  - type: olm.manifests.optional
    value:
      files: [servicemonitor.yaml]
