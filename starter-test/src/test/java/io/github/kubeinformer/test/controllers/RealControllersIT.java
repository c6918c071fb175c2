package io.github.kubeinformer.test.controllers;

import org.junit.jupiter.api.Nested;
import org.springframework.test.context.TestPropertySource;

/** The four controllers pass the same tests on the real server. */
class RealControllersIT {

  private static final String REAL = "informer-test.real-server=true";

  @Nested
  @TestPropertySource(properties = REAL)
  class Reloading extends ReloaderTest {}

  @Nested
  @TestPropertySource(properties = REAL)
  class Scheduling extends CronControllerTest {}

  @Nested
  @TestPropertySource(properties = REAL)
  class Routing extends GatewayControllerTest {}

  @Nested
  @TestPropertySource(properties = REAL)
  class Publishing extends DnsOperatorTest {}
}
