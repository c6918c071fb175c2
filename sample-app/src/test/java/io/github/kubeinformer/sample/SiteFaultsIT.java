package io.github.kubeinformer.sample;

import org.springframework.test.context.TestPropertySource;

@TestPropertySource(properties = "informer-test.real-server=true")
class SiteFaultsIT extends SiteFaultsTest {}
