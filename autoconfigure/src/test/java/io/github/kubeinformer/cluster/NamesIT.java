package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SideBySide
class NamesIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private static final Duration LIMIT = Duration.ofMinutes(1);

  private final String ns = CLUSTER.namespace();

  @Test
  @SuppressWarnings("unchecked")
  void twoSecretsAreReadWithNoRightOnTheOthers() throws Exception {
    Stream.of("db", "other").forEach(name -> CLUSTER.put(Samples.secret(ns, name, "key", "1")));
    try (WebApp app =
        new WebApp(
            CLUSTER.connection(CLUSTER.port(), CLUSTER.user(), ns),
            List.of(),
            "management.endpoints.web.exposure.include=informers",
            "informers.watch.secrets.names=db, tls")) {
      Informer<Secret> secrets = app.context.getBean(Informer.class);
      String roles = app.get("/actuator/informers/rbac").body();
      assertThat(((Role) CLUSTER.admin.resourceList(roles).create().get(0)).getRules())
          .extracting(PolicyRule::getResourceNames)
          .containsExactly(List.of("db"), List.of("tls"));
      Waits.join(secrets.whenSynced());
      Recorder<Secret> handler = Recorder.on(secrets);
      InformerView<String> view = secrets.view(Secret::getType);

      assertThat(secrets.get(ns, "tls")).isEmpty();
      Waits.join(secrets.whenSeen(CLUSTER.put(Samples.secret(ns, "tls", "key", "1")), LIMIT));
      assertThat(secrets.byIndex("namespace", ns)).hasSize(2);
      assertThat(view.get(ns, "tls")).isEqualTo("Opaque");
      eventually(
          () -> assertThat(handler.seen()).containsExactly("ADDED db INITIAL", "ADDED tls WATCH"));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> secrets.get(ns, "other"))
          .withMessageEndingWith("does not watch the name 'other'. It watches [db, tls].");
      assertThatIllegalArgumentException().isThrownBy(() -> view.get(ns, "other"));
      assertThatThrownBy(
              () -> app.context.getBean(KubernetesClient.class).secrets().withName("other").get())
          .hasMessageContaining("forbidden");
    }
  }

  @Test
  void namesStayTextAndFollowANamespaceSelector() {
    String odd = "a,b=c\\d";
    CLUSTER.put(
        new RoleBuilder().withNewMetadata().withNamespace(ns).withName(odd).endMetadata().build());
    try (App app = App.start(CLUSTER.connection(ns))) {
      Informer<Role> roles =
          app.open(
              InformerSpec.of(Role.class)
                  .inNamespacesMatching("of=" + ns)
                  .withNames(odd, "missing"));
      CLUSTER.label(ns, Map.of("of", ns));
      Waits.join(roles.whenSynced());
      eventually(() -> assertThat(roles.keys()).containsExactly(new ResourceKey(ns, odd)));

      CLUSTER.label(ns, Map.of());
      eventually(() -> assertThat(roles.get(ns, odd)).isEmpty());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"label-selector=app=cart", "field-selector=metadata.name=other"})
  void waitsForAWriteThatIsNotSelectedNeedNoLaterEvent(String selector) {
    try (App app =
        App.start(
            CLUSTER.connection(ns),
            "informers.longest-watch=1h",
            "informers.watch.configmaps." + selector)) {
      Informer<ConfigMap> maps = app.synced("configmaps");
      // The server sends a bookmark once a minute.
      Duration limit = Duration.ofSeconds(40);

      assertThat(maps.whenSeen(CLUSTER.put(ns, "a", "1"), limit)).succeedsWithin(LIMIT);

      ConfigMap deleted = CLUSTER.put(ns, "a", "2");
      CLUSTER.delete(ns, "a");
      assertThat(maps.whenGone(deleted, limit)).succeedsWithin(LIMIT);
    }
  }

  @Test
  void whenGoneWaitsForThatVeryObject() {
    try (App app = App.start(CLUSTER.connection(ns), "informers.watch.configmaps=")) {
      Informer<ConfigMap> maps = app.synced("configmaps");
      for (int i = 0; i < 30; i++) {
        ConfigMap map = CLUSTER.put(ns, "a", "1");
        Waits.join(maps.whenSeen(map, LIMIT));
        CLUSTER.delete(ns, "a");
        Waits.join(maps.whenGone(map, LIMIT));
        assertThat(maps.get(ns, "a")).isEmpty();
      }

      ConfigMap earlier = CLUSTER.put(ns, "a", "1");
      Waits.join(maps.whenSeen(earlier, LIMIT));
      assertThatThrownBy(() -> Waits.join(maps.whenGone(earlier, Duration.ofMillis(200))))
          .hasMessageContaining("has not seen the change");
      CLUSTER.delete(ns, "a");
      Waits.join(maps.whenSeen(CLUSTER.put(ns, "a", "2"), LIMIT));
      assertThat(maps.whenGone(earlier, LIMIT).toCompletableFuture()).isCompleted();
      assertThatThrownBy(() -> Waits.join(maps.whenGone(Samples.configMap(ns, "a", ""), LIMIT)))
          .hasMessageContaining("has no UID");
    }
  }
}
