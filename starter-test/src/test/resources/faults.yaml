spring.application.name: orders
spring.main.banner-mode: "off"
informers:
  watch:
    orders: {type: io.github.kubeinformer.test.faults.Order}
    configmaps: {}
    secrets: {}
  client:
    namespace: shop
