package io.github.kubeinformer.test.shop;

import org.springframework.test.context.TestPropertySource;

@TestPropertySource(properties = "informer-test.real-server=true")
class RealReportingSliceIT extends ReportingSliceTest {}
