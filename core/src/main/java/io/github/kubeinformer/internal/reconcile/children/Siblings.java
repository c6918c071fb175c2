package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The application's other reconcilers of the kind of a run's object, and what follows from them
 * about children that were applied under another name. Confined to the run.
 */
public final class Siblings {

  /**
   * Another reconciler of that kind.
   *
   * @param declared it is an annotated method
   * @param mayHaveObject its informer has the run's object, or has not synced yet
   * @param hasReconciled it has applied, in this term, all that it wants for that object
   */
  public record Sibling(
      String name,
      boolean declared,
      BooleanSupplier mayHaveObject,
      BooleanSupplier hasReconciled) {}

  private final Applier self;
  private final Application application;
  private final boolean declared;
  private final String finalizer;
  private final Supplier<List<Sibling>> finder;
  private @Nullable List<Sibling> all;

  /** {@code finalizer} is the name of this reconciler's finalizer, or empty. */
  public Siblings(
      Applier self,
      Application application,
      boolean declared,
      String finalizer,
      Supplier<List<Sibling>> finder) {
    this.self = self;
    this.application = application;
    this.declared = declared;
    this.finalizer = finalizer;
    this.finder = finder;
  }

  /** Returns this reconciler's mark for a child. */
  Mark mark(Address child, Address owner, Tie tie, Mark.Terms terms) {
    return new Mark(
        Mark.nameOf(child),
        Mark.clusterOf(child, owner),
        Mark.nameOf(owner),
        Mark.clusterOf(owner, child),
        tie,
        self,
        lease(),
        tie == Tie.LABEL ? finalizer : "",
        declared ? names(sibling -> sibling.declared()) : null,
        terms);
  }

  /**
   * Returns the marks that this reconciler may have left under an earlier name: the method that
   * left each is gone, and this one did not exist beside it.
   */
  List<Mark> earlierNames(Provenance child) {

    return child.ownersMarks().stream()
        .filter(mark -> declared && !self.application().isEmpty())
        .filter(
            mark ->
                mark.applier().application().equals(self.application())
                    && mark.lease().equals(lease()))
        .filter(mark -> !mark.applier().equals(self) && isNewSince(mark, self.name()))
        .filter(mark -> !names(any -> true).contains(mark.applier().name()))
        .toList();
  }

  /**
   * Returns the marks that name this reconciler's finalizer, whichever application left them. Once
   * that finalizer is removed, nothing else cleans up after them.
   */
  List<Mark> underOurFinalizer(Provenance child) {
    return child.ownersMarks().stream()
        .filter(mark -> !finalizer.isEmpty() && mark.finalizer().equals(finalizer))
        .toList();
  }

  /** Returns a sibling that may as well be the one that left a mark, and has not had its say. */
  Optional<String> awaitedRival(Mark earlier) {
    return awaited(sibling -> sibling.declared() && isNewSince(earlier, sibling.name()));
  }

  /** Returns any sibling that has not had its say, and so may yet claim a child without a mark. */
  Optional<String> awaitedAny() {
    return awaited(any -> true);
  }

  /** The same among namesakes, which only the order of their registration tells apart. */
  Optional<String> awaitedNamesake() {
    return awaited(sibling -> unnumbered(sibling.name()).equals(unnumbered(self.name())));
  }

  /** Tells whether a reconciler of another informer has both this name and this object. */
  boolean hasTwin() {
    return all().stream()
        .anyMatch(
            sibling ->
                sibling.name().equals(self.name()) && sibling.mayHaveObject().getAsBoolean());
  }

  private Optional<String> awaited(Predicate<Sibling> among) {
    return all().stream()
        .filter(among)
        .filter(sibling -> sibling.mayHaveObject().getAsBoolean())
        .filter(sibling -> !sibling.hasReconciled().getAsBoolean())
        .map(sibling -> sibling.name())
        .findFirst();
  }

  private static boolean isNewSince(Mark mark, String name) {
    List<String> peers = mark.peers();
    return peers != null && !peers.contains(name);
  }

  private static String unnumbered(String name) {
    return name.replaceFirst("#\\d+$", "");
  }

  private String lease() {

    return application.lease().equals(application.name()) ? "" : application.lease();
  }

  private List<String> names(Predicate<Sibling> among) {
    return all().stream().filter(among).map(sibling -> sibling.name()).sorted().toList();
  }

  private List<Sibling> all() {
    if (all == null) {
      all = finder.get();
    }
    return all;
  }
}
