variables:
  - id: app
    constraints:
      - mandatory: {}
      - dependency: {ids: [fast, slow]}
  - id: fast
    constraints:
      - conflict: {id: app}
  - id: slow
