package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import tools.jackson.databind.JsonNode;

/** What the parts of one run share. Confined to the run. */
record RunContext(
    Venue<?> venue,
    Writer writer,
    CacheWaits waits,
    Binding binding,
    Memos memos,
    RunReads reads,
    NextRun next,
    Siblings siblings,
    OwnerCheck owner) {

  Provenance provenanceOf(Address address, JsonNode object, JsonNode applied) {
    return Provenance.of(address, object, applied, writer.primary(), writer.primaryUid());
  }

  /** The same for an object that the server has just given. */
  Provenance provenanceOf(Address address, JsonNode reply) {
    return provenanceOf(address, reply, writer.lastApplied(address));
  }

  /**
   * In another cluster that does not answer, a request would keep the worker from other objects.
   */
  void refuseIfUnreachable(CachedInformer<?> informer, String namespace) {
    if (informer.isUnreachable(namespace)) {
      // Asking for the status has the run come again when that changes.
      throw new KubernetesClientException(
          informer
              + " is "
              + informer.status().state()
              + ", since its server does not answer. No child is written there meanwhile.");
    }
  }
}
