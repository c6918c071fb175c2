package io.github.kubeinformer.test.controllers;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.Wiretap;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Autowired;

@InformerTest(
    value = CronController.class,
    properties = {
      "spring.config.name=controller",
      "informers.watch.crons.type=io.github.kubeinformer.test.controllers.Cron",
      "informers.watch.jobs.resource=jobs.batch"
    },
    roles = {"controllers/common.roles.yaml", "controllers/cron.roles.yaml"})
class CronControllerTest {

  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<Job> jobs;
  @Autowired Clock clock;

  private void schedule(int keep) {
    cluster.applyManifest(
        """
        apiVersion: acme.test/v1
        kind: Cron
        metadata: {name: backup}
        spec:
          schedule: "@hourly"
          keep: %d
          job: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: backup}]}}}
        status: {lastScheduled: "%s"}
        """
            .formatted(keep, clock.instant()));
  }

  private List<ResourceKey> keys() {
    return jobs.keys().stream().sorted(Comparator.comparing(ResourceKey::name)).toList();
  }

  /** Lets an hour pass, and that hour's Job succeed. */
  private ResourceKey runAJob() {
    cluster.advance(Duration.ofHours(1));
    ResourceKey newest = keys().get(keys().size() - 1);
    Job job = jobs.get(newest).orElseThrow();
    cluster.apply(job.edit().editOrNewStatus().withSucceeded(1).endStatus().build());
    return newest;
  }

  @FaultTest
  void keepsOnlyTheLastJobs() {
    schedule(1);
    ResourceKey first = runAJob();
    ResourceKey second = runAJob();

    assertThat(keys()).containsExactly(second).doesNotContain(first);
  }

  @Test
  void jobThatAUserHasDeletedStaysDeleted(@Autowired BeanFactory beans) {
    schedule(2);
    runAJob();
    ResourceKey kept = runAJob();
    cluster.delete(jobs.get(runAJob()).orElseThrow());

    try (Wiretap wire = new Wiretap(beans)) {
      assertThat(wire.ofRestart()).isEmpty();
    }
    assertThat(keys()).containsExactly(kept);
  }
}
