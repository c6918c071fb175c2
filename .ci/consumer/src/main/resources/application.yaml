informers:
  watch:
    config-maps:
      label-selector: greeting
