package io.github.kubeinformer.test.controllers;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;

@Group("acme.test")
@Version("v1")
public class DnsRecord extends CustomResource<DnsRecord.Spec, DnsRecord.Status>
    implements Namespaced {

  public record Spec(String address) {}

  public record Status(String id, List<Condition> conditions) {}
}
