package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Building Jackson's readers for a pod allocates megabytes, which shows who has paid for it. */
class WarmUpTest {
  private static final long READERS = 1 << 20;

  @AutoClose private final Script script = new Script();
  private final Informer<Pod> pods = script.open(InformerSpec.of(Pod.class).inNamespaces("ns"));

  private void sync(String spec) {
    script
        .expect("list")
        .list(
            10,
            Wire.json(
                "{'metadata':{'namespace':'ns','name':'a','uid':'1','resourceVersion':'1'},'spec':%s}",
                Wire.json(spec)));
    script.expect("watch from 10").open();
  }

  private long firstRead() {
    return Allocation.ofFirst(() -> pods.get("ns", "a").orElseThrow());
  }

  @Test
  void firstReadFindsTheReadersBuilt() {
    sync("{'containers':[{'name':'web'}]}");
    script.pass(Duration.ofSeconds(3));

    assertThat(firstRead()).isLessThan(READERS);
  }

  @Test
  void syncDoesNotWaitForThem() {
    sync("{}");
    script.settle();

    assertThat(firstRead()).isGreaterThan(READERS);
  }

  @Test
  void objectThatDoesNotFitIsReportedOnlyWhenItIsRead() {
    try (Logs logs = new Logs()) {
      sync("{'containers':'private'}");
      script.pass(Duration.ofSeconds(3));

      assertThat(logs.with("Unexpected failure")).isEmpty();
      assertThat(logs.with("does not fit")).isEmpty();
      assertThatThrownBy(this::firstRead).isInstanceOf(ResourceBindingException.class);
    }
  }
}
