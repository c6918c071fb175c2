spring:
  application:
    name: informer-sample

informers:
  defaults:
    all-namespaces: true
  watch:
    slices:
      resource: endpointslices
      label-selector: kubernetes.io/service-name
      indexes:
        service: metadata.labels['kubernetes.io/service-name']
    pods:
      readiness: handled        # so that /pods has counted them all before traffic comes
      indexes:
        node: spec.nodeName
    drains:
      type: io.github.kubeinformer.sample.Drain
      optional: true
    deployments: {}
    configmaps: {}

management:
  endpoints:
    web:
      exposure:
        include: health, informers, metrics
  endpoint:
    health:
      show-details: always

logging:
  level:
    io.fabric8.mockwebserver: warn

---
spring:
  config:
    activate:
      on-profile: "!cluster"

server:
  address: 127.0.0.1
