package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.testing.Widget;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KeepAliveTest {
  private final Set<Thread> ofOthers = keepAliveThreads();
  @AutoClose private final Script script = new Script();

  private static Set<Thread> keepAliveThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("informer-keep-alive"))
        .collect(Collectors.toSet());
  }

  private List<Thread> ours() {
    return keepAliveThreads().stream().filter(thread -> !ofOthers.contains(thread)).toList();
  }

  @Test
  void onlyAnOpenInformerKeepsTheJvmAlive() {
    assertThatThrownBy(() -> script.open(Script.WIDGETS.inCluster("nowhere")))
        .hasMessageContaining("no cluster 'nowhere'");
    assertThat(ours()).isEmpty();

    CloseableInformer<Widget> informer = script.open(Script.WIDGETS);
    assertThat(ours()).singleElement().returns(false, Thread::isDaemon);

    informer.close();
    eventually(() -> assertThat(ours()).isEmpty());
  }
}
