package io.github.kubeinformer.test.classes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.classes.HoursAsText.Hours;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** The slice binds classes as the application does. */
@InformerTest(
    value = ClassesSliceTest.Opener.class,
    properties = {
      "spring.config.name=none",
      "spring.application.name=stores",
      "informers.watch.stores.type=io.github.kubeinformer.test.classes.ClassesSliceTest$Store",
      "informers.watch.pods.type=io.github.kubeinformer.test.classes.ClassesSliceTest$SlimPod"
    })
class ClassesSliceTest {

  record Times(Hours open) {}

  @Group("acme.test")
  @Version("v1")
  static class Store extends CustomResource<Times, Times> implements Namespaced {}

  @Group("")
  @Version("v1")
  @Kind("Pod")
  record SlimPod(ObjectMeta metadata, Spec spec) implements HasMetadata, Namespaced {
    record Spec(String nodeName) {}

    @Override
    public ObjectMeta getMetadata() {
      return metadata;
    }

    @Override
    public void setMetadata(ObjectMeta metadata) {}

    @Override
    public void setApiVersion(String version) {}
  }

  static class Opener {
    @InformerReconciler
    void open(Store store, Reconciliation run) {
      Hours open = store.getSpec().open();
      store.setStatus(new Times(new Hours(open.from() + 1, open.to())));
      run.updateStatus(store);
    }
  }

  @Autowired EmbeddedCluster cluster;

  @Test
  void serializationBeanReadsAndWritesForTheTestTheApplicationAndItsRuns(
      @Autowired KubernetesClient own) {
    Store store = new Store();
    store.getMetadata().setName("a");
    store.setSpec(new Times(new Hours(9, 17)));
    assertThat(cluster.apply(store).getSpec()).isEqualTo(store.getSpec());
    cluster.assertNothingFailing();

    assertThat(
            cluster
                .client()
                .genericKubernetesResources("acme.test/v1", "Store")
                .withName("a")
                .get()
                .getAdditionalProperties())
        .isEqualTo(Map.of("spec", Map.of("open", "9-17"), "status", Map.of("open", "10-17")));
    assertThat(own.resource(store).get().getStatus().open()).isEqualTo(new Hours(10, 17));
    assertThat(cluster.client().resource(store).get().getStatus().open())
        .isEqualTo(new Hours(10, 17));
  }

  @Test
  void slimClassIsAppliedAndRead(@Autowired Informer<SlimPod> pods) {
    SlimPod applied =
        cluster.apply(
            new SlimPod(new ObjectMetaBuilder().withName("a").build(), new SlimPod.Spec("n")));
    assertThat(applied.metadata().getUid()).isNotEmpty();
    assertThat(pods.list()).containsExactly(applied);
  }
}
