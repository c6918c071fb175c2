package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.Gap;

/** What the parts of one run share. Confined to the run. */
public record RunContext(
    InformerLookup lookup,
    Applier applier,
    Rights rights,
    Writer writer,
    CacheWaits waits,
    Binding binding,
    Memos memos,
    RunReads reads,
    NextRun next,
    OwnerCheck owner) {

  /**
   * In another cluster that does not answer, a request would keep the worker from other objects.
   */
  public void refuseIfUnreachable(CachedInformer<?> informer, String namespace) {
    if (informer.isUnreachable(namespace)) {
      // Asking for the status has the run come again when that changes.
      throw new KubernetesClientException(
          informer
              + " is "
              + informer.status().state()
              + ", since its server does not answer. No child is written there meanwhile.");
    }
  }

  /**
   * Tells whether the run's reads were complete. If not, another run follows when they can be.
   *
   * @param otherwise begins the sentence that says what is held back
   */
  public boolean hasReadAll(String otherwise) {
    Gap gap = reads.gap().orElse(null);
    if (gap == null) {
      return true;
    }
    reads.await(gap);
    if (!gap.isOpen().getAsBoolean()) {
      next.repeat("A read of the last run", "was incomplete");
      return false;
    } else if (gap.closers().isEmpty() || reads.sharesReads()) {
      next.poll();
    }
    next.holdBack(
        otherwise + ", since the run has read less than there may be: " + gap.why() + ".");
    return false;
  }
}
