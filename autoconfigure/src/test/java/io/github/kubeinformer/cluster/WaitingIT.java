package io.github.kubeinformer.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceGoneException;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waits for objects of a real server, whose watch does not say why an object has left. */
@SideBySide
class WaitingIT {
  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private static final Duration LONG = Duration.ofMinutes(5);

  private final String ns = CLUSTER.namespace();
  @AutoClose private final App app = App.start(CLUSTER.connection(ns));

  private <T extends HasMetadata> Informer<T> synced(InformerSpec<T> spec) {
    Informer<T> informer = app.open(spec);
    Waits.join(informer.whenSynced());
    return informer;
  }

  private Job job(String name) {
    return new JobBuilder()
        .withNewMetadata()
        .withNamespace(ns)
        .withName(name)
        .addToLabels("app", "runner")
        .endMetadata()
        .withNewSpec()
        .withNewTemplate()
        .withNewSpec()
        .withRestartPolicy("Never")
        .addNewContainer()
        .withName("work")
        .withImage("work")
        .endContainer()
        .endSpec()
        .endTemplate()
        .endSpec()
        .build();
  }

  private static void setStatus(HasMetadata object, String json) {
    CLUSTER
        .admin
        .resource(object)
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'status':%s}", Wire.json(json)));
  }

  private static Throwable failureOf(CompletionStage<?> stage) {
    return Waits.join(stage.handle((result, failure) -> failure));
  }

  @Test
  @Patient
  void everyJobThatFinishesAndIsRemovedAtOnceIsSeenToFinish() {
    Informer<Job> jobs = synced(InformerSpec.of(Job.class).withLabelSelector("app=runner"));
    List<CompletionStage<Job>> waits = new ArrayList<>();

    for (int i = 0; i < 200; i++) {
      Job created = CLUSTER.admin.resource(job("j" + i)).create();
      waits.add(jobs.whenMatches(created, job -> job.getStatus().getSucceeded() != null, LONG));
      setStatus(created, "{'succeeded':1}");
      CLUSTER.admin.resource(created).delete();
    }

    assertThat(waits)
        .map(wait -> Waits.join(wait).getStatus().getSucceeded())
        .hasSize(200)
        .containsOnly(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stateIsFinalOnlyIfTheObjectWasDeletedAndNotIfItLeftTheSelector(boolean deleted) {
    Informer<Job> jobs = synced(InformerSpec.of(Job.class).withLabelSelector("app=runner"));
    Job created = CLUSTER.admin.resource(job("a")).create();
    CompletionStage<Job> wait = jobs.whenMatches(created, job -> false, LONG);

    if (deleted) {
      CLUSTER.admin.resource(created).delete();
    } else {
      CLUSTER
          .admin
          .resource(created)
          .patch(
              PatchContext.of(PatchType.JSON_MERGE),
              Wire.json("{'metadata':{'labels':{'app':'other'}}}"));
    }

    assertThat(failureOf(wait))
        .isInstanceOfSatisfying(
            ResourceGoneException.class, gone -> assertThat(gone.isFinal()).isEqualTo(deleted));
  }

  @Test
  void stateIsNeverFinalUnderAFieldSelector() {
    Informer<Job> jobs =
        synced(InformerSpec.of(Job.class).withFieldSelector("status.successful=0"));
    Job created = CLUSTER.admin.resource(job("a")).create();
    CompletionStage<Job> wait = jobs.whenMatches(created, job -> false, LONG);

    CLUSTER.admin.resource(created).delete();

    assertThat(failureOf(wait))
        .isInstanceOfSatisfying(
            ResourceGoneException.class, gone -> assertThat(gone.isFinal()).isFalse());
  }

  @Test
  void objectThatAFieldSelectorPicksOnlyLaterIsNotGone() {
    CLUSTER.put(Samples.account(ns, "default"));
    Pod pod =
        CLUSTER
            .admin
            .resource(
                new PodBuilder()
                    .withNewMetadata()
                    .withNamespace(ns)
                    .withName("a")
                    .endMetadata()
                    .withNewSpec()
                    .addNewContainer()
                    .withName("work")
                    .withImage("work")
                    .endContainer()
                    .endSpec()
                    .build())
            .create();
    Informer<Pod> finished =
        synced(InformerSpec.of(Pod.class).withFieldSelector("status.phase=Succeeded"));
    CompletionStage<Pod> wait =
        finished.whenMatches(pod, it -> it.getStatus().getPhase().equals("Succeeded"), LONG);

    setStatus(pod, "{'phase':'Succeeded'}");

    assertThat(Waits.join(wait).getMetadata().getUid()).isEqualTo(pod.getMetadata().getUid());
  }

  @Test
  void namespaceThatASelectorHasYetToPickIsWaitedForAndAnyOtherIsRefused() throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER);
        App late = App.start(gateway.connection(ns))) {
      gateway.delayWatches("namespaces");
      Informer<ConfigMap> maps =
          late.open(InformerSpec.of(ConfigMap.class).inNamespacesMatching("for=" + ns));
      Waits.join(maps.whenSynced());
      String tenant = CLUSTER.namespace(Map.of("for", ns));
      Predicate<ConfigMap> done = map -> map.getData().containsValue("done");
      CompletionStage<ConfigMap> inside =
          maps.whenMatches(CLUSTER.put(tenant, "a", ""), done, LONG);
      CompletionStage<ConfigMap> outside = maps.whenMatches(CLUSTER.put(ns, "a", ""), done, LONG);
      CLUSTER.put(tenant, "a", "done");

      gateway.heal();

      assertThat(Waits.join(inside).getMetadata().getNamespace()).isEqualTo(tenant);
      assertThat(failureOf(outside))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("does not watch namespace");
    }
  }
}
