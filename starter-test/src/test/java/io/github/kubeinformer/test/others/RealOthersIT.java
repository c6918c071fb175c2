package io.github.kubeinformer.test.others;

import org.junit.jupiter.api.Nested;
import org.springframework.test.context.TestPropertySource;

/** The same promises hold on the real server. */
class RealOthersIT {

  private static final String REAL = "informer-test.real-server=true";

  @Nested
  @TestPropertySource(properties = REAL)
  class Editing extends EditTest {}

  @Nested
  @TestPropertySource(properties = REAL)
  class Deleting extends DeleteTest {}

  @Nested
  @TestPropertySource(properties = REAL)
  class Filtering extends FilterTest {}
}
