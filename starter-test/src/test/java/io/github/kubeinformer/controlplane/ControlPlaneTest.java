package io.github.kubeinformer.controlplane;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlPlaneTest {
  @Test
  void missingProgramsAreNamedWithHowToGetThem(@TempDir Path empty) {
    assertThatIllegalStateException()
        .isThrownBy(() -> ControlPlane.requirePrograms(""))
        .withMessageContainingAll("KUBEBUILDER_ASSETS", "not set", "micromamba create");
    assertThatIllegalStateException()
        .isThrownBy(() -> ControlPlane.requirePrograms(empty.toString()))
        .withMessageContaining(empty + " has no etcd");
  }
}
