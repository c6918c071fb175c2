package io.github.kubeinformer.test.shop;

import io.github.kubeinformer.test.InformerTest;

@InformerTest(
    value = Object.class,
    crds = "racks.crd.yaml",
    properties = "informers.enabled=false",
    realServer = true)
class RealConformanceIT extends Conformance {}
