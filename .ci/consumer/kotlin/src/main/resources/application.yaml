spring.application.name: apps
informers:
  watch:
    apps:
      type: com.acme.App
