package io.github.kubeinformer.internal.realserver;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** The CRD that stands in for one that a test has not given: any content, and a status. */
final class StandIn {
  private static final String MARK = "kubeinformer.github.io/stand-in";

  private StandIn() {}

  /** The types are the versions of one resource. */
  static Entry of(List<ResourceType> versions) {
    ResourceType type = versions.get(0);
    Entry crd = Entry.named(Catalog.CRDS, new ResourceKey("", type.toString()));
    crd.json()
        .withObject("/metadata/annotations")
        .put(MARK, mark(versions))
        // A group under k8s.io needs it.
        .put("api-approved.kubernetes.io", "unapproved, for a test");
    ObjectNode spec = crd.json().putObject("spec");
    spec.put("group", type.group()).put("scope", type.namespaced() ? "Namespaced" : "Cluster");
    spec.putObject("names").put("kind", type.kind()).put("plural", type.plural());
    for (ResourceType each : versions) {
      ObjectNode version = spec.withArrayProperty("versions").addObject();
      version.put("name", each.version()).put("served", true).put("storage", each.equals(type));
      version.withObject("/subresources/status");
      version
          .withObject("/schema/openAPIV3Schema")
          .put("type", "object")
          .put("x-kubernetes-preserve-unknown-fields", true);
    }
    return crd;
  }

  /** Returns what a CRD stands in for, which is empty if it is a test's own. */
  static String mark(Entry crd) {
    return crd.json().at("/metadata/annotations").path(MARK).asString("");
  }

  static String mark(List<ResourceType> versions) {
    return versions.stream()
        .map(type -> type.kind() + "/" + type.version())
        .sorted()
        .collect(Collectors.joining(","));
  }
}
