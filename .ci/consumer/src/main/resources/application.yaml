informers:
  watch:
    configmaps:
      label-selector: greeting
