package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Source;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The application's other reconcilers of the kind of a run's object, and what follows from them
 * about children that were applied under another name. Confined to the run.
 */
final class Siblings {

  private record Sibling(Handler handler, ReconcilerPlan<?> plan) {}

  private final ReconcilerPlan<?> plan;
  private final Venue<?> venue;
  private final ObjectId object;
  private @Nullable List<Sibling> all;

  Siblings(ReconcilerPlan<?> plan, Venue<?> venue, ObjectId object) {
    this.plan = plan;
    this.venue = venue;
    this.object = object;
  }

  /** Returns this reconciler's mark for a child. */
  Mark mark(Address child, Address owner, Tie tie, boolean guest) {
    return new Mark(
        Mark.nameOf(child),
        Mark.clusterOf(child, owner),
        Mark.nameOf(owner),
        Mark.clusterOf(owner, child),
        tie,
        venue.applier(),
        lease(),
        plan.isDeclared() ? names(sibling -> sibling.plan().isDeclared()) : null,
        guest);
  }

  /**
   * Returns the marks that this reconciler may have left under an earlier name: the method that
   * left each is gone, and this one did not exist beside it.
   */
  List<Mark> earlierNames(Provenance child) {
    Applier self = venue.applier();
    return child.ownersMarks().stream()
        .filter(mark -> plan.isDeclared() && !self.application().isEmpty())
        .filter(
            mark ->
                mark.applier().application().equals(self.application())
                    && mark.lease().equals(lease()))
        .filter(mark -> !mark.applier().equals(self) && isNewSince(mark, self.name()))
        .filter(mark -> !names(any -> true).contains(mark.applier().name()))
        .toList();
  }

  /** Returns a sibling that may as well be the one that left a mark, and has not had its say. */
  Optional<String> awaitedRival(Mark earlier) {
    return awaited(
        sibling -> sibling.plan().isDeclared() && isNewSince(earlier, sibling.handler().name()));
  }

  /** Returns any sibling that has not had its say, and so may yet claim a child without a mark. */
  Optional<String> awaitedAny() {
    return awaited(any -> true);
  }

  /** The same among namesakes, which only the order of their registration tells apart. */
  Optional<String> awaitedNamesake() {
    return awaited(
        sibling -> unnumbered(sibling.handler().name()).equals(unnumbered(venue.applier().name())));
  }

  /** Tells whether a reconciler of another informer has both this name and this object. */
  boolean hasTwin() {
    return all().stream()
        .anyMatch(
            sibling ->
                sibling.handler().name().equals(venue.applier().name()) && mayHaveObject(sibling));
  }

  private Optional<String> awaited(Predicate<Sibling> among) {
    return all().stream()
        .filter(among)
        .filter(this::mayHaveObject)
        .filter(
            sibling ->
                !(sibling.handler().delivery().orElse(null) instanceof ReconcileDelivery<?> delivery
                    && delivery.hasReconciled(object)))
        .map(sibling -> sibling.handler().name())
        .findFirst();
  }

  private boolean mayHaveObject(Sibling sibling) {
    ResourceKey key = object.key();
    return sibling
        .plan()
        .source()
        .member(object.cluster())
        .map(CachedInformer::stored)
        .filter(cache -> cache.isFilled(key) ? cache.peek(key).isPresent() : cache.covers(key))
        .isPresent();
  }

  private static boolean isNewSince(Mark mark, String name) {
    List<String> peers = mark.peers();
    return peers != null && !peers.contains(name);
  }

  private static String unnumbered(String name) {
    return name.replaceFirst("#\\d+$", "");
  }

  private String lease() {
    Application application = plan.application();
    return application.lease().equals(application.name()) ? "" : application.lease();
  }

  private List<String> names(Predicate<Sibling> among) {
    return all().stream().filter(among).map(sibling -> sibling.handler().name()).sorted().toList();
  }

  @SuppressWarnings("ReferenceEquality") // Two plans with equal parts are two reconcilers.
  private List<Sibling> all() {
    if (all == null) {
      ResourceType type = requireNonNull(venue.informer().lifecycle().type());
      all =
          venue.kinds().informersOf(type.apiVersion(), type.kind()).stream()
              .flatMap(Source::withFleet)
              .flatMap(source -> source.handlers().list().stream())
              .flatMap(
                  handler ->
                      handler.plan().factory() instanceof ReconcilerPlan<?> other && other != plan
                          ? Stream.of(new Sibling(handler, other))
                          : Stream.empty())
              .toList();
    }
    return all;
  }
}
