package io.github.kubeinformer.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.watch.protocol.Diagnosis;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class FailureTest {

  @Test
  void refusalOfAnInvalidObjectNamesTheFieldAndNotTheValue() {
    String status =
        Wire.json(
            "{'details':{'name':'a','causes':[{'field':'spec','message':'Invalid value: private:"
                + " must be short'}]}}");

    assertThat(Failure.refused(422, null, status.getBytes(UTF_8)).detail())
        .isEqualTo("spec: Invalid value: …: must be short");
  }

  @Test
  void lackOfDirectMemoryIsNotBlamedOnTheNetwork() {
    Failure failure =
        Failure.thrown(
            new IOException(
                new OutOfMemoryError("Cannot reserve 9 bytes of direct buffer memory")));

    assertThat(Diagnosis.of("list pods", failure).toString())
        .contains("direct buffer memory", "-XX:MaxDirectMemorySize")
        .doesNotContain("network between");
  }
}
