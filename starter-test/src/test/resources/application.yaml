spring.application.name: shop
informers:
  watch:
    configmaps: {}
    running:
      resource: pods
      all-namespaces: true
      label-selector: app in (cart, search)
      field-selector: status.phase=Running
    tenants:
      resource: secrets
      namespace-selector: tenant
    gadgets:
      type: io.github.kubeinformer.test.shop.Gadget
    gizmos:
      resource: gizmos.acme.test
    widgets:
      resource: widgets.acme.test
      optional: true
  client:
    namespace: shop
    kubeconfig: /there/is/no/such/file
