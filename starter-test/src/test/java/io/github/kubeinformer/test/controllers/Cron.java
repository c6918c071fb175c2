package io.github.kubeinformer.test.controllers;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.batch.v1.JobSpec;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

@Group("acme.test")
@Version("v1")
public class Cron extends CustomResource<Cron.Spec, Cron.Status> implements Namespaced {

  public record Spec(String schedule, int keep, JobSpec job) {}

  public record Status(String lastScheduled) {}
}
