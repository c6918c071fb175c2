spring.application.name: others
spring.main.banner-mode: "off"
informers:
  watch:
    shelves: {type: io.github.kubeinformer.test.others.Shelf, all-clusters: true}
    configmaps: {all-clusters: true}
    secrets: {metadata-only: true}
    accounts: {resource: serviceaccounts}
    services: {label-selector: new}
  client:
    namespace: shop
  clusters:
    east: {kubeconfig: /nowhere/east.yaml, namespace: shop}
  sharding:
    shards: 2
