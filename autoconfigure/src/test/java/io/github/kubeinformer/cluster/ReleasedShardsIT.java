package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerLeadershipChangedEvent;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.SideBySide;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.event.EventListener;

/** A rolling update of sharded work, from the last release to this build and back. */
@SideBySide
@EnabledIfEnvironmentVariable(named = "RELEASE_JAR", matches = ".+")
@Patient
class ReleasedShardsIT {
  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();

  static class Replica {
    final List<String> calls = new CopyOnWriteArrayList<>();
    volatile int shards;

    public static void main(String[] settings) {
      System.out.println("running " + Informer.class.getProtectionDomain().getCodeSource());
      App app = new App(List.of(settings));
      app.registerShutdownHook();
      app.with(Replica.class);
    }

    @InformerHandler(sharded = true)
    void handle(InformerEvent<ConfigMap> event) {
      calls.add(event.key().name());
      System.out.println("call for " + event.key().name() + ".");
    }

    @EventListener
    void changed(InformerLeadershipChangedEvent event) {
      shards = event.ownedShards();
      System.out.println("shards owned " + shards + ".");
    }
  }

  /** No Lease expires within the test, so each hand-over shows that the other side understood. */
  private List<String> settings() {
    List<String> settings = new ArrayList<>(CLUSTER.connection(ns));
    settings.addAll(
        List.of(
            "spring.application.name=shop",
            "informers.watch.configmaps=",
            "informers.sharding.shards=8",
            "informers.leader-election.retry-period=500ms",
            "informers.leader-election.lease-duration=20m",
            "informers.leader-election.renew-deadline=10m"));
    return settings;
  }

  private static List<String> printed(Jvm replica, String prefix) throws IOException {
    return Pattern.compile("(?m)^" + prefix + " (.*)\\.$")
        .matcher(replica.output())
        .results()
        .map(line -> line.group(1))
        .toList();
  }

  @Test
  void replicaOfTheReleaseSharesTheShardsAndHandsOverBothWays() throws Exception {
    String release = System.getenv("RELEASE_JAR");
    List<String> names = IntStream.range(0, 40).mapToObj(i -> "item-" + i).toList();
    try (Jvm old = Jvm.withLibrary(release, Replica.class, "96m", settings())) {
      eventually(() -> assertThat(printed(old, "shards owned")).endsWith("8"));
      assertThat(old.output()).contains(release);

      try (App first = new App(settings()).with(Replica.class)) {
        Replica ours = first.getBean(Replica.class);
        eventually(() -> assertThat(ours.shards).isEqualTo(4));
        eventually(() -> assertThat(printed(old, "shards owned")).endsWith("4"));

        names.forEach(name -> CLUSTER.put(ns, name, "1"));

        eventually(
            () ->
                assertThat(Stream.concat(ours.calls.stream(), printed(old, "call for").stream()))
                    .containsExactlyInAnyOrderElementsOf(names));
        assertThat(ours.calls).hasSizeBetween(1, names.size() - 1);
      }
      eventually(
          () -> assertThat(printed(old, "call for")).containsExactlyInAnyOrderElementsOf(names));

      try (App second = new App(settings()).with(Replica.class)) {
        Replica ours = second.getBean(Replica.class);
        eventually(() -> assertThat(ours.shards).isEqualTo(4));

        old.process.destroy();

        eventually(() -> assertThat(ours.calls).containsExactlyInAnyOrderElementsOf(names));
        assertThat(old.output()).doesNotContain("ERROR");
      }
    }
  }
}
