package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;

/**
 * An optional custom resource that takes addresses out of the directory. See {@code drains.yaml}.
 */
@Group("sample.kubeinformer.github.io")
@Version("v1")
public class Drain extends CustomResource<Drain.Spec, Void> implements Namespaced {

  private static final long serialVersionUID = 1;

  /** What the CRD's schema requires. */
  public record Spec(List<String> addresses) {}

  List<String> addresses() {
    return getSpec().addresses();
  }
}
