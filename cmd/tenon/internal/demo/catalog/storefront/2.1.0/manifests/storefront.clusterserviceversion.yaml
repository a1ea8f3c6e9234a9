apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: storefront.v2.1.0
spec:
  displayName: Storefront
  version: 2.1.0
  minKubeVersion: 1.28.0
  customresourcedefinitions:
    owned:
      - {name: shops.storefront.example.io, version: v1, kind: Shop}
  installModes:
    - {type: AllNamespaces, supported: true}
  install:
    strategy: deployment
    spec:
      deployments:
        - name: storefront
          spec:
            selector:
              matchLabels: {app: storefront}
            template:
              metadata:
                labels: {app: storefront}
              spec:
                containers:
                  - {name: manager, image: "registry.example.com/storefront:2.1.0"}
