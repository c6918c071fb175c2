informers:
  watch:
    config-maps:
      label-selector: greeting
    greeter:
      resource: serviceaccounts
