package io.github.kubeinformer.internal.binding;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;

/** A resource with the spec under test. Unlike a CustomResource, it needs no annotations. */
abstract class Holder<S> implements HasMetadata {
  private ObjectMeta metadata;
  private S spec;

  public S getSpec() {
    return spec;
  }

  @Override
  public ObjectMeta getMetadata() {
    return metadata;
  }

  @Override
  public void setMetadata(ObjectMeta metadata) {
    this.metadata = metadata;
  }

  @Override
  public void setApiVersion(String version) {}
}
