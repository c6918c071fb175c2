package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** What the parts of one run share. Each is thread-safe. */
public record RunContext(
    InformerLookup lookup,
    Rights rights,
    Owner owner,
    OwnerCheck ownerCheck,
    Writer writer,
    WriteLog log,
    CacheLags lags,
    RunReads reads,
    NextRun next) {

  public Binding binding() {
    return lookup.ofOwner().cluster().binding();
  }

  /** Returns what the server has under a name, or ends the run if that is nothing. */
  public JsonNode fetchOrEnd(Address address) {
    return writer
        .fetch(address)
        .orElseThrow(() -> next.repeatInstead(address, "has just been deleted"));
  }

  /** Returns the whole of an object, or ends the run if that has changed or gone. */
  public JsonNode fetchSameOrEnd(Address address, JsonNode known) {
    JsonNode live = fetchOrEnd(address);
    if (Json.version(live) != Json.version(known)) {
      throw writer.conflict(address, "apply", known);
    }
    return live;
  }

  /** Returns the same run under another guard. */
  public RunContext guardedBy(WriteGuard guard) {
    return new RunContext(
        lookup, rights, owner, ownerCheck, writer.guardedBy(guard), log, lags, reads, next);
  }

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
              + ", since its server does not answer. Nothing is written there meanwhile.");
    }
  }

  /**
   * The guard of every deletion: the run's reads were complete, and the server confirms that the
   * owner is what the run takes it for. If not, another run follows.
   *
   * @param otherwise begins the sentence that says what is held back
   */
  public boolean mayDelete(String otherwise) {
    return hasReadAll(otherwise) && ownerCheck.isConfirmed();
  }

  /**
   * Deletes an object that was found unwanted in one state, unless it has changed since in a way
   * that could matter. Another run then follows. Returns whether the object is gone or going. Call
   * after {@link #mayDelete}.
   *
   * @param isAsItWas takes a later state
   */
  public boolean delete(
      Address address,
      JsonNode unwanted,
      DeletionPropagation propagation,
      Predicate<JsonNode> isAsItWas) {
    return writer
        .retrying(
            address,
            unwanted,
            current -> {
              if (Json.isDeleting(current)) {
                return true;
              } else if (Json.version(current) != Json.version(unwanted)
                  && !isAsItWas.test(current)) {
                lags.awaitNewerThan(address, Json.version(unwanted));
                next.repeat(address, "changed just before its deletion");
                return false;
              }
              writer.delete(address, current, propagation);
              return true;
            })
        .orElseGet(
            () -> {
              lags.awaitNewerThan(address, Json.version(unwanted));
              return true;
            });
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
