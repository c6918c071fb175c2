spring:
  application:
    name: informer-sample

informers:
  defaults:
    all-namespaces: true
  watch:
    services: {}
    slices:
      resource: endpointslices
      label-selector: kubernetes.io/service-name
    pods:
      readiness: handled        # so that /pods has counted them all before traffic comes
      indexes:
        node: spec.nodeName
    drains:
      type: io.github.kubeinformer.sample.Drain
      optional: true
    sites:
      type: io.github.kubeinformer.sample.Site
      optional: true
    secrets:
      field-selector: type=kubernetes.io/tls
    deployments:
      label-selector: app.kubernetes.io/managed-by=informer-sample
    configmaps:
      label-selector: app.kubernetes.io/managed-by=informer-sample

management:
  endpoints:
    web:
      exposure:
        include: health, informers, metrics
  endpoint:
    health:
      show-details: always

---
spring:
  config:
    activate:
      on-profile: "!cluster"

server:
  address: 127.0.0.1
