package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.support.Text;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A {@link SharedInformer} as the users of a fleet hold it. Its list of clusters is tracked like
 * any other read.
 *
 * @param <T> the bound type
 */
class FleetInformer<T extends HasMetadata> implements InformerFleet<T>, ReadSource {

  private static final Selection CLUSTERS = new Selection.Members("its clusters");

  private final SharedInformer<T> informer;
  private final DependencyIndex dependents;

  FleetInformer(SharedInformer<T> informer) {
    this.informer = informer;
    this.dependents = DependencyIndex.ofNoStore(informer.id());
  }

  @Override
  public Set<String> clusters() {
    informer.context().reads().note(this, CLUSTERS, Lens.OBJECTS);
    if (!informer.knowsClusters()) {
      // A source that has failed is no longer worth waiting for.
      informer.context().readClusterSource().run();
      informer.context().reads().noteTooEarly(this);
      throw new InformerNotSyncedException(
          this + " does not know its clusters yet. Wait for whenSynced() before reading.");
    }
    return Collections.unmodifiableSet(
        informer.members().stream()
            .map(member -> member.id().cluster())
            .collect(Collectors.<String, Set<String>>toCollection(TreeSet::new)));
  }

  /**
   * A run that finds the cluster does not depend on the list of clusters, since the cluster's own
   * cache tells the run when it is closed.
   */
  @Override
  public Informer<T> in(String cluster) {
    Optional<CachedInformer<T>> member = informer.member(cluster);
    if (member.isPresent()) {
      return member.get();
    }
    Set<String> known = clusters();
    return informer
        .member(cluster)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    this
                        + " is not in cluster "
                        + Text.quoted(cluster)
                        + ". "
                        + Text.suggestion(cluster, known)
                        + "It is in "
                        + Text.printable(known)
                        + "."));
  }

  @Override
  public CompletionStage<Void> whenSynced() {
    informer.context().reads().noteWait("whenSynced");
    return informer.whenSynced();
  }

  @Override
  public <K, V> DerivedView<K, V> derive(
      String name, BiConsumer<? super T, DerivedView.Sink<K, V>> function) {
    return informer.whole().derive(name, function);
  }

  @Override
  public Subscription subscribe(InformerListener<T> listener) {
    return subscribe(HandlerOptions.defaults(), listener);
  }

  @Override
  public Subscription subscribe(HandlerOptions options, InformerListener<T> listener) {
    return informer.whole().subscribe(options, listener);
  }

  @Override
  public Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler) {
    return informer.whole().reconcile(options, reconciler);
  }

  @Override
  public Subscription reconcile(
      ReconcilerOptions options,
      Reconciler<T> reconciler,
      String finalizer,
      Reconciler<T> cleanUp) {
    return informer.whole().reconcile(options, reconciler, finalizer, cleanUp);
  }

  @Override
  public Subscription subscribeAll(Consumer<Map<String, List<T>>> listener) {
    return subscribeAll(HandlerOptions.defaults(), listener);
  }

  @Override
  public Subscription subscribeAll(
      HandlerOptions options, Consumer<Map<String, List<T>>> listener) {
    return informer.whole().subscribeAll(options, listener);
  }

  @Override
  public DependencyIndex dependents() {
    return dependents;
  }

  /** The list of all clusters is only as current as the Secrets that name some of them. */
  @Override
  public Optional<Gap> gapIn(Read read) {
    return informer.definition().placement() instanceof Placement.All
        ? informer.context().gapInClusters().get()
        : Optional.empty();
  }

  @Override
  public boolean mayHaveGaps() {
    return gapIn(new Read(CLUSTERS, Lens.OBJECTS)).isPresent();
  }

  @Override
  public String toString() {
    return informer.toString();
  }

  SharedInformer<T> shared() {
    return informer;
  }

  void clustersChanged(String how) {
    dependents.answerChanged(CLUSTERS, how);
  }
}
