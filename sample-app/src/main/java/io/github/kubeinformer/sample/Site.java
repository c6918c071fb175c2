package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** One page that is served over TLS. See {@code sites.yaml}. */
@Group("sample.kubeinformer.github.io")
@Version("v1")
public class Site extends CustomResource<Site.Spec, Site.Status> implements Namespaced {

  private static final long serialVersionUID = 1;

  /** What the CRD's schema requires. */
  public record Spec(String host, String page, String tlsSecret) {}

  /** What the operator has found. */
  public record Status(String phase, long observedGeneration) {}
}
