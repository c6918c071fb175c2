package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** Conditions, Events and the options of children, in the slice. */
@InformerTest(
    value = ReportingSliceTest.Builds.class,
    properties = {"informers.watch.builds.resource=builds.acme.test", "informers.watch.jobs="},
    crds = "classpath:builds.yaml")
class ReportingSliceTest {

  static class Builds {
    @InformerReconciler(value = "builds", condition = "Ready")
    void reconcile(GenericKubernetesResource build, Reconciliation run) {
      String image = build.get("spec", "image");
      if (image.equals("broken")) {
        throw new IllegalStateException("failing on purpose");
      }
      run.apply(
          new ConfigMapBuilder()
              .withNewMetadata()
              .withName("first")
              .endMetadata()
              .addToData("v", image)
              .build(),
          ApplyOption.ONCE,
          ApplyOption.RETAIN);
      Job job =
          new KubernetesSerialization()
              .unmarshal(
                  "metadata: {name: build}\n"
                      + "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c,"
                      + " image: '"
                      + image.replace("none", "")
                      + "'}]}}}",
                  Job.class);
      run.ready(run.apply(job, ApplyOption.RECREATE));
    }
  }

  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<GenericKubernetesResource> builds;

  private HasMetadata apply(String image) {
    return cluster
        .applyManifest(
            "{apiVersion: acme.test/v1, kind: Build, metadata: {name: a}, spec: {image: "
                + image
                + "}}")
        .get(0);
  }

  private Job job() {
    return cluster.client().batch().v1().jobs().withName("build").get();
  }

  @Test
  void jobIsRecreatedAndTheRetainedChildOutlivesItsOwner() {
    apply("one");
    String first = job().getMetadata().getUid();

    HasMetadata build = apply("two");
    assertThat(job().getMetadata().getUid()).isNotEqualTo(first);
    assertThat(builds.list().get(0).<String>get("status", "conditions", 0, "reason"))
        .isEqualTo("ChildNotReady");
    cluster.delete(build);

    assertThat(job()).isNull();
    assertThat(cluster.client().configMaps().withName("first").get().getData())
        .containsEntry("v", "one");
    cluster.assertNothingFailing();
  }

  @Test
  void invalidChangeDeletesNothing() {
    apply("one");
    String first = job().getMetadata().getUid();

    apply("none");

    assertThat(job().getMetadata().getUid()).isEqualTo(first);
    assertThat(builds.list().get(0).<String>get("status", "conditions", 0, "message"))
        .containsPattern("spec.template.spec.containers.0.+image");
  }

  @Test
  void hourOfFailingLeavesOneEventAndOneStatusWrite() {
    apply("broken");
    String version = builds.list().get(0).getMetadata().getResourceVersion();
    Set<String> eventVersions = new HashSet<>();

    for (int minutes = 0; minutes < 60; minutes += 2) {
      cluster.advance(Duration.ofMinutes(2));
      assertThat(cluster.client().v1().events().list().getItems())
          .singleElement()
          .satisfies(event -> eventVersions.add(event.getMetadata().getResourceVersion()));
    }

    assertThat(builds.list().get(0).<String>get("status", "conditions", 0, "status"))
        .isEqualTo("False");
    assertThat(builds.list().get(0).getMetadata().getResourceVersion()).isEqualTo(version);
    assertThat(eventVersions).hasSizeLessThan(4);
    assertThat(cluster.client().v1().events().list().getItems())
        .map(Event::getCount)
        .containsExactly(16);
  }
}
