package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Footprint;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.util.Base64;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The direct memory that Spring Boot's buildpack allows is enough, on a large node too. */
@SideBySide
@Patient
class DirectMemoryIT {
  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private static final List<String> BUILDPACK =
      List.of(
          "-Xmx600m",
          "-XX:ActiveProcessorCount=32",
          "-XX:MaxDirectMemorySize=10M",
          "-XX:-ExitOnOutOfMemoryError");

  /** Shows fabric8 only its default backend, as an application has it. */
  private static final class DefaultBackendOnly extends ClassLoader {
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      List<URL> all = Collections.list(super.getResources(name));
      all.removeIf(url -> name.endsWith("HttpClient$Factory") && !url.getPath().contains("vertx"));
      return Collections.enumeration(all);
    }
  }

  /** Reads and writes large objects, on new threads each time. */
  static class Application {
    public static void main(String[] settings) {
      Thread.currentThread().setContextClassLoader(new DefaultBackendOnly());
      try (App app = App.start(List.of(settings))) {
        KubernetesClient client = app.getBean(KubernetesClient.class);
        byte[] bytes = new byte[300_000];
        new Random(1).nextBytes(bytes);
        String value = Base64.getEncoder().encodeToString(bytes);
        for (int i = 0; i < 5; i++) {
          client.resource(Samples.configMap(null, "large-" + i, value)).create();
          Informer<ConfigMap> informer =
              app.open(InformerSpec.of(ConfigMap.class).withLabelSelector("!absent-" + i));
          Waits.join(informer.whenSynced());
          // The client's thread ends when it is idle, and the next gets another network thread.
          eventually(() -> assertThat(Footprint.threadsNamed("informer-credentials")).isZero());
          assertThat(app.stateChanges).noneMatch(change -> change.problem().isPresent());
        }
        assertThat(ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class))
            .as("room is left for the application's web server")
            .allSatisfy(pool -> assertThat(pool.getMemoryUsed()).isLessThan(3_000_000));
      }
    }
  }

  @Test
  void clientLeavesMostOfItUnused() throws Exception {
    try (Jvm jvm =
        Jvm.withFlags(Application.class, BUILDPACK, CLUSTER.connection(CLUSTER.namespace()))) {
      jvm.awaitSuccess();
      assertThat(jvm.output()).doesNotContain("OutOfMemoryError");
    }
  }
}
