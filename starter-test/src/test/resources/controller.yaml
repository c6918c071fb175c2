spring.application.name: controller
spring.main.banner-mode: "off"
informers.client.namespace: shop
