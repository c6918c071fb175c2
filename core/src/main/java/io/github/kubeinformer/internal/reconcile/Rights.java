package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.internal.informer.Source;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;

/**
 * What one reconciler must be allowed. Only a run knows its children, so each is noted when it is
 * first tried, whether or not the server allows it. Thread-safe.
 */
public final class Rights {
  /**
   * Verbs on what an informer covers.
   *
   * @param subresource empty for the objects themselves
   * @param inAnyCluster it is needed in each of the informer's clusters, and not only in those that
   *     the reconciler is in too
   */
  public record Right(
      String informer, String subresource, List<String> verbs, boolean inAnyCluster) {}

  private final Set<Right> needed = new CopyOnWriteArraySet<>();

  /** Returns each right that a run can need on an informer's objects. */
  public static Stream<Right> possibleOn(Source<?> informer) {
    return Stream.of(
        new Right(informer.name(), "", List.of("create", "delete", "get", "patch"), true),
        new Right(informer.name(), "status", List.of("patch"), true),
        new Right(informer.name(), "finalizers", List.of("update"), true));
  }

  void need(Source<?> informer, String subresource, String... verbs) {
    needed.add(new Right(informer.name(), subresource, List.of(verbs), false));
  }

  void needInAnyCluster(Source<?> informer, String... verbs) {
    needed.add(new Right(informer.name(), "", List.of(verbs), true));
  }

  List<Right> list() {
    return List.copyOf(needed);
  }
}
