package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.Selectors;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a run can see of one child. A method that has looked for a child in vain may have built it
 * as if there were none, perhaps with a new password, so such a run must not overwrite it.
 *
 * @param covering the informers that would hold the manifest
 * @param informer the one of these that the child is read from
 * @param appliedInThisRun the run has applied the child already
 */
record Sight(
    RunContext run,
    Desired desired,
    List<CachedInformer<?>> covering,
    CachedInformer<?> informer,
    boolean appliedInThisRun) {

  static Sight of(
      RunContext run, Desired desired, List<CachedInformer<?>> ofKind, boolean appliedInThisRun) {
    Address address = desired.address();
    List<CachedInformer<?>> covering =
        ofKind.stream()
            .filter(informer -> Selectors.covers(informer, desired.json(), false))
            .toList();
    if (covering.isEmpty()) {
      throw run.lookup().uncovered(address);
    }
    // Of those that rank alike, the first keeps whole objects if any does.
    CachedInformer<?> best =
        Collections.min(
            covering,
            Comparator.<CachedInformer<?>, Boolean>comparing(
                    one -> run.reads().lacksWrite(one, address))
                .thenComparing(one -> !one.cache().gaps().isFollowing(address.key()))
                .thenComparing(one -> one.cache().find(address.key()).isEmpty()));
    return new Sight(run, desired, covering, best, appliedInThisRun);
  }

  /** Returns the latest state of the child that the run could see. */
  Optional<Provenance> current() {
    Optional<StoredObject> cached = informer.cache().get(address().key());
    if (run.log().hasRemoved(address()) || (cached.isEmpty() && !appliedInThisRun)) {
      return Optional.empty();
    }
    return run.writer()
        .lastReply(address())
        .map(reply -> Provenance.of(run, address(), reply))
        .or(
            () ->
                cached.map(
                    object -> Provenance.of(run, address(), object.tree(), object.applied())));
  }

  boolean cachesWhole() {
    return Selectors.keepsWhole(informer, address().type().apiVersion());
  }

  /** Tells whether the run's latest state of the child is more than its metadata. */
  boolean hasWhole() {
    return cachesWhole() || run.log().hasReply(address());
  }

  void pollIfNotCached() {
    if (informer.cache().find(address().key()).isEmpty()) {
      run.next().poll();
    }
  }

  /** Ends the run for a child that no cache has, unless no informer could show it. */
  void endIfItCanBeShown(JsonNode live) {
    revealAndEnd(covering, live);
    run.next().poll();
  }

  /** Ends the run if the method has looked for the child, and has not found it. */
  void endIfTheMethodMissed(JsonNode existing) {
    List<CachedInformer<?>> blind =
        covering.stream()
            .filter(
                one ->
                    !appliedInThisRun
                        && one.cache().isFilled(address().key())
                        && run.reads().missed(one, address()))
            .toList();
    if (blind.isEmpty()) {
      return;
    }
    JsonNode live = run.fetchSameOrEnd(address(), existing);
    revealAndEnd(blind, live);
    if (covering.stream().noneMatch(one -> Selectors.covers(one, live, true))) {
      run.next().poll();
      throw new TerminalReconcileException(
          address()
              + " exists, but no longer matches the field selector of "
              + blind.get(0)
              + ", where the run has looked for it. So it is not overwritten. Widen that"
              + " selector.");
    }
  }

  /**
   * A child that the server has moved out of a field selector, as a pod that has finished, is
   * polled.
   */
  void checkShows(JsonNode stored) {
    List<String> unmet = Selectors.unmetLabels(informer, stored);
    if (!unmet.isEmpty()) {
      throw new IllegalStateException(
          "The server has stored "
              + address()
              + " without the label "
              + Text.quoted(unmet.get(0))
              + " as it was sent, so "
              + informer
              + " cannot show it. A retry puts the label back. If this goes on, look for a mutating"
              + " admission webhook or policy.");
    } else if (!Selectors.covers(informer, stored, true)) {
      run.next().poll();
    }
  }

  /**
   * Restores only what the informers select on. Returns if none of them would show the child even
   * then.
   */
  private void revealAndEnd(List<CachedInformer<?>> blind, JsonNode live) {
    ObjectNode revealed = (ObjectNode) live.deepCopy();
    blind.forEach(one -> Selectors.copySelectedFields(one, desired.json(), revealed));
    List<CachedInformer<?>> showing =
        blind.stream().filter(one -> Selectors.covers(one, revealed, true)).toList();
    if (showing.isEmpty()) {
      return;
    }
    JsonNode shown = live;
    if (!revealed.equals(live)) {
      // A later state may be another owner's, which the next run looks at.
      UnaryOperator<JsonNode> reveal =
          current -> Json.version(current) == Json.version(live) ? revealed : current;
      shown = run.writer().change(address(), live, reveal).orElse(live);
      if (run.log().hasStep(address(), Json.version(live), Json.version(shown))) {
        checkShows(shown);
      }
    }
    for (CachedInformer<?> one : showing) {
      run.lags().awaitVersion(one, address(), Json.version(shown));
    }
    throw run.next().repeatInstead(address(), "exists, but was not in the cache");
  }

  private Address address() {
    return desired.address();
  }
}
