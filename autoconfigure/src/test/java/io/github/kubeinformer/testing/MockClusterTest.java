package io.github.kubeinformer.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MockClusterTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  @Test
  void answersAfterAWatchHasEndedDuringASend() {
    IntStream.range(0, 20).forEach(i -> CLUSTER.put("test", "replayed-" + i, "1"));
    for (int round = 0; round < 150; round++) {
      CLUSTER.client.configMaps().watch(new Deaf()).close();
      assertThat(CLUSTER.put("test", "a", "v" + round).getData()).containsValue("v" + round);
    }
  }

  private static final class Deaf implements Watcher<ConfigMap> {
    @Override
    public void eventReceived(Action action, ConfigMap object) {}

    @Override
    public void onClose(WatcherException cause) {}
  }
}
