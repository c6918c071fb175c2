package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Requests;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** An application's own classes are read and written as declared, or refused before any object. */
@SideBySide
class OwnClassesIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();
  @AutoClose private App app;

  private App watching(String name, Class<?> type, String... more) {
    Site.install(CLUSTER);
    List<String> settings = new ArrayList<>(List.of(more));
    settings.add("spring.application.name=classes");
    settings.add("informers.watch." + name + ".type=" + type.getName());
    app = new App(CLUSTER.connection(ns), settings.toArray(String[]::new));
    return app;
  }

  /** A record cannot be changed, but its metadata can. */
  interface Fixed extends HasMetadata, Namespaced {
    ObjectMeta metadata();

    @Override
    default ObjectMeta getMetadata() {
      return metadata();
    }

    @Override
    default void setMetadata(ObjectMeta metadata) {
      throw new UnsupportedOperationException();
    }

    @Override
    default void setApiVersion(String version) {
      throw new UnsupportedOperationException();
    }
  }

  @Group("")
  @Version("v1")
  @Kind("Pod")
  record SlimPod(ObjectMeta metadata, Status status) implements Fixed {
    record Status(String message, List<Condition> conditions) {}

    record Condition(String type, String status) {}
  }

  @Group("")
  @Version("v1")
  @Kind("ConfigMap")
  record SlimMap(ObjectMeta metadata, Map<String, String> data) implements Fixed {}

  @Test
  void runWithSlimClassesLosesNoField() {
    PodCondition theirs =
        new PodConditionBuilder().withType("Theirs").withStatus("True").withReason("Kept").build();
    PodCondition ours = theirs.edit().withType("Ours").build();
    Pod pod =
        CLUSTER.put(
            new PodBuilder()
                .withNewMetadata()
                .withNamespace(ns)
                .withName("a")
                .endMetadata()
                .withNewSpec()
                .addNewContainer()
                .withName("web")
                .withImage("web")
                .endContainer()
                .endSpec()
                .build());
    pod.getStatus().setReason("Theirs");
    pod.getStatus().setConditions(List.of(theirs, ours));
    Pod before = CLUSTER.admin.resource(pod).updateStatus();
    CLUSTER.put(
        new ConfigMapBuilder()
            .withNewMetadata()
            .withNamespace(ns)
            .withName("a")
            .endMetadata()
            .addToBinaryData("theirs", "AA==")
            .build());

    Informer<SlimPod> pods =
        watching("pods", SlimPod.class, "informers.watch.maps.type=" + SlimMap.class.getName())
            .with()
            .synced("pods");
    pods.reconcile(
        Operator.ANY_REPLICA,
        (slim, run) -> {
          SlimMap child =
              run.apply(
                  new SlimMap(new ObjectMetaBuilder().withName("a").build(), Map.of("ours", "1")),
                  ApplyOption.ADOPT);
          run.updateStatus(
              new SlimPod(
                  slim.metadata(),
                  new SlimPod.Status(
                      "ours=" + child.data().get("ours"),
                      List.of(
                          slim.status().conditions().get(0),
                          new SlimPod.Condition("Ours", "False")))));
        });

    eventually(
        () -> assertThat(pods.get(ns, "a").orElseThrow().status().message()).isEqualTo("ours=1"));
    Pod after = CLUSTER.admin.resource(pod).get();
    assertThat(after.getSpec()).isEqualTo(before.getSpec());
    assertThat(after.getStatus())
        .isEqualTo(
            before
                .getStatus()
                .edit()
                .withMessage("ours=1")
                .withConditions(theirs, ours.edit().withStatus("False").build())
                .build());
    assertThat(CLUSTER.admin.configMaps().inNamespace(ns).withName("a").get().getBinaryData())
        .containsKey("theirs");
  }

  /** It has no constructor that Jackson can call, and no text form, without the mix-in. */
  static final class Hours {
    private final int from;
    private final int to;

    private Hours(int from, int to) {
      this.from = from;
      this.to = to;
    }

    static Hours parse(String text) {
      return new Hours(Integer.parseInt(text.split("-")[0]), Integer.parseInt(text.split("-")[1]));
    }

    String text() {
      return from + "-" + to;
    }
  }

  abstract static class HoursAsText {
    @JsonCreator
    static Hours parse(String text) {
      throw new AssertionError();
    }

    @JsonValue
    abstract String text();
  }

  @Group("sites.test")
  @Version("v1")
  @Kind("Site")
  static class Shop extends CustomResource<Shop.Spec, Shop.State> implements Namespaced {
    record Spec(Hours text) {}

    record State(Hours seen) {}
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void serializationBeanIsUsedForReadsAndWrites(boolean ownClient) {
    KubernetesSerialization serialization =
        new KubernetesSerialization(
            JsonMapper.builder().addMixIn(Hours.class, HoursAsText.class).build(), true);
    watching("shops", Shop.class).registerBean(KubernetesSerialization.class, () -> serialization);
    if (ownClient) {
      app.registerBean(
          KubernetesClient.class,
          () -> new Requests().client(RealCluster.url(CLUSTER.port()), CLUSTER, "admin", ns));
    }
    Site site = CLUSTER.put(Site.of(ns, "a", "9-17"));
    app.with()
        .<Shop>synced("shops")
        .reconcile(
            Operator.ANY_REPLICA,
            (shop, run) -> {
              shop.setStatus(new Shop.State(new Hours(shop.getSpec().text().from + 1, 18)));
              run.updateStatus(shop);
            });

    eventually(
        () ->
            assertThat(CLUSTER.admin.resource(site).get().getStatus())
                .isEqualTo(new Site.State("10-18", "Running")));
    assertThat(app.getBean(KubernetesClient.class).getKubernetesSerialization() == serialization)
        .isEqualTo(!ownClient);
  }

  @Test
  void faultOfAClassStopsStartUpThoughThereIsNoObject() {
    assertThatThrownBy(watching("shops", Shop.class)::with)
        .rootCause()
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll(
            "Informer 'shops'",
            "$Hours, at field 'spec.text', has no constructor",
            "KubernetesSerialization");
  }

  @Test
  void faultOfAClassIsRefusedByOpenAndLeavesTheApplicationReady() {
    watching("sites", Site.class).with().synced("sites");
    assertThatThrownBy(() -> app.open(InformerSpec.of(Shop.class)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("has no constructor");
    eventually(() -> assertThat(app.isReady()).isTrue());
  }
}
