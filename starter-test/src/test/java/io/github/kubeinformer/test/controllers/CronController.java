package io.github.kubeinformer.test.controllers;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Comparator;
import org.springframework.scheduling.support.CronExpression;

/** Starts a Job at each time of a schedule, and keeps the last few that have succeeded. */
record CronController(Informer<Job> jobs, Clock clock) {

  @InformerReconciler
  void reconcile(Cron cron, Reconciliation run) {
    CronExpression schedule = CronExpression.parse(cron.getSpec().schedule());
    String since =
        cron.getStatus() == null
            ? cron.getMetadata().getCreationTimestamp()
            : cron.getStatus().lastScheduled();
    ZonedDateTime now = ZonedDateTime.now(clock);
    ZonedDateTime next = schedule.next(Instant.parse(since).atZone(clock.getZone()));
    Instant due = null;
    // Of several missed times, only the last gets a Job.
    for (; !next.isAfter(now); next = schedule.next(next)) {
      due = next.toInstant();
    }
    if (due != null) {
      // The name makes a second apply after a crash harmless, and the status prevents any later
      // one.
      run.apply(
          new JobBuilder()
              .withNewMetadata()
              .withName(cron.getMetadata().getName() + "-" + due.getEpochSecond())
              .endMetadata()
              .withSpec(cron.getSpec().job())
              .build());
      cron.setStatus(new Cron.Status(due.toString()));
      run.updateStatus(cron);
    }
    jobs.list(cron.getMetadata().getNamespace(), "").stream()
        .filter(job -> job.hasOwnerReferenceFor(cron) && hasSucceeded(job))
        .sorted(Comparator.comparing((Job job) -> job.getMetadata().getName()).reversed())
        .skip(cron.getSpec().keep())
        .forEach(run::delete);
    run.againAfter(Duration.between(now, next));
  }

  private static boolean hasSucceeded(Job job) {
    return job.getStatus() != null && job.getStatus().getSucceeded() != null;
  }
}
