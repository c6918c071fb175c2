package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.informer.CachedInformer;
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

  /** In place of a subresource, for the Events about an informer's objects. */
  public static final String EVENTS = "/events";

  private final Set<Right> needed = new CopyOnWriteArraySet<>();

  /** Returns each right that a run can need on an informer's objects. */
  public static Stream<Right> possibleOn(CachedInformer<?> informer) {
    return Stream.of(
        new Right(informer.id().name(), "", List.of("create", "delete", "get", "patch"), true),
        new Right(informer.id().name(), "status", List.of("patch"), true),
        new Right(informer.id().name(), "finalizers", List.of("update"), true),
        new Right(informer.id().name(), EVENTS, List.of("create", "patch"), true));
  }

  public void need(InformerId informer, String subresource, String... verbs) {
    needed.add(new Right(informer.name(), subresource, List.of(verbs), false));
  }

  public void need(
      CachedInformer<?> informer, String subresource, boolean inAnyCluster, String... verbs) {
    needed.add(new Right(informer.id().name(), subresource, List.of(verbs), inAnyCluster));
  }

  public List<Right> list() {
    return List.copyOf(needed);
  }

  public void needEvents(InformerId informer) {
    need(informer, EVENTS, "create", "patch");
  }
}
