package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A slow handler's counts are right after objects change and then are deleted or unselected. */
@SideBySide
class CountsIT implements ResourceEventHandler<ConfigMap> {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private static final int OBJECTS = 20;

  private final String ns = CLUSTER.namespace();
  private final Map<String, Integer> counts = new ConcurrentHashMap<>();
  private final AtomicInteger deletions = new AtomicInteger();
  private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  @AutoClose
  private final App app =
      App.start(CLUSTER.connection(ns), "informers.watch.configmaps.label-selector=counted");

  @Override
  public void onAdd(ConfigMap added) {
    count(added, 1);
  }

  @Override
  public void onUpdate(ConfigMap before, ConfigMap after) {
    count(before, -1);
    count(after, 1);
  }

  @Override
  public void onDelete(ConfigMap deleted, boolean finalStateUnknown) {
    count(deleted, -1);
    deletions.incrementAndGet();
  }

  private void count(ConfigMap object, int step) {
    Waits.join(gate);
    counts.merge(
        object.getData().get("value"), step, (sum, more) -> sum + more == 0 ? null : sum + more);
  }

  private void put(int number, String phase, String label) {
    CLUSTER.put(
        Samples.labelled(Samples.configMap(ns, "job" + number, phase), Map.of(label, "yes")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void countsEndEmpty(boolean adapted) {
    Informer<ConfigMap> jobs = app.synced("configmaps");
    jobs.subscribe(
        adapted
            ? InformerListener.adapt(this)
            : event -> {
              event.previous().ifPresent(previous -> count(previous, -1));
              if (event.type() == EventType.DELETED) {
                deletions.incrementAndGet();
              } else {
                count(event.resource(), 1);
              }
            });
    for (int job = 0; job < OBJECTS; job++) {
      put(job, "Pending", "counted");
    }
    eventually(() -> assertThat(counts).isEqualTo(Map.of("Pending", OBJECTS)));

    gate = new CompletableFuture<>();
    for (int job = 0; job < OBJECTS; job++) {
      put(job, "Done", "counted");
      if (job % 2 == 0) {
        CLUSTER.delete(ns, "job" + job);
      } else {
        put(job, "Archived", "other");
      }
    }
    eventually(() -> assertThat(jobs.keys()).isEmpty());
    gate.complete(null);

    eventually(() -> assertThat(deletions).hasValue(OBJECTS));
    assertThat(counts).isEmpty();
  }
}
