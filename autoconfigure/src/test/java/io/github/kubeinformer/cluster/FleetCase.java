package io.github.kubeinformer.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.BeanFactory;

/** A namespace of one name in each of two real servers, with a relay in front of the second. */
abstract class FleetCase {
  @RegisterExtension static final RealCluster LOCAL = RealCluster.shared();
  @RegisterExtension static final RealCluster EAST = RealCluster.second();

  final String ns = LOCAL.namespace();
  @AutoClose final Relay relay = new Relay(EAST.port());
  @AutoClose final Logs logs = new Logs();
  @TempDir Path folder;

  FleetCase() throws IOException {
    EAST.label(ns, Map.of());
  }

  static class Seen {
    final List<String> events = new CopyOnWriteArrayList<>();
    volatile Map<String, List<String>> whole;

    @InformerHandler("configmaps")
    void changed(InformerEvent<ConfigMap> event) {
      events.add(
          String.join(
              " ",
              event.type().name(),
              event.cluster(),
              event.key().name(),
              event.resource().getData().get("value"),
              event.cause().name()));
    }

    @InformerHandler("configmaps")
    void all(Map<String, List<ConfigMap>> all) {
      Map<String, List<String>> names = new TreeMap<>();
      all.forEach(
          (cluster, objects) ->
              names.put(
                  cluster, objects.stream().map(one -> one.getMetadata().getName()).toList()));
      whole = names;
    }

    @InformerIndex(informer = "configmaps")
    String value(ConfigMap object) {
      return object.getData().get("value");
    }

    void await(String... expected) {
      Waits.eventually(() -> assertThat(events).containsExactlyInAnyOrder(expected));
      events.clear();
    }
  }

  List<String> settings(String... more) {
    List<String> settings = new ArrayList<>(LOCAL.connection(ns));
    settings.addAll(List.of("spring.application.name=shop", "informers.longest-watch=5s"));
    settings.addAll(List.of(more));
    return settings;
  }

  String kubeconfig(String user) throws IOException {
    return EAST.inlineKubeconfig(relay.port(), user, ns);
  }

  /** Returns the setting that names the second server. */
  String east(String user) throws IOException {
    return "informers.clusters.east.kubeconfig="
        + Files.writeString(folder.resolve("east.yaml"), kubeconfig(user));
  }

  @SuppressWarnings("unchecked")
  static InformerFleet<ConfigMap> fleet(BeanFactory app) {
    return app.getBean("configmaps", InformerFleet.class);
  }

  static String value(Informer<ConfigMap> informer, ResourceKey key) {
    return informer.get(key).map(object -> object.getData().get("value")).orElse("none");
  }
}
