package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/** An application's informers, and the runs that found none for a child. Thread-safe. */
public final class OpenInformers {
  private static final Selection MORE = new Selection.Members("one that covers a child");

  private static final ReadTracking.Recorder DEAF =
      new ReadTracking.Recorder() {
        @Override
        public void note(ReadSource source, Read read) {}

        @Override
        public void noteGap(Gap gap) {}
      };

  private final Function<String, List<CachedInformer<?>>> informers;
  private final Clusters clusters;
  private final ReadTracking reads;
  private final DependencyIndex waiting;
  private final ReadSource source;
  private final AtomicLong openings = new AtomicLong();

  public OpenInformers(
      Function<String, List<CachedInformer<?>>> informers, Clusters clusters, ReadTracking reads) {
    this.clusters = clusters;
    this.informers = informers;
    this.reads = reads;
    this.waiting = DependencyIndex.ofNoStore(new InformerId("any", InformerId.SEVERAL));
    this.source = () -> waiting;
  }

  public List<CachedInformer<?>> in(String cluster) {
    return informers.apply(cluster);
  }

  /** Returns how often an informer has been opened, a cluster added or a reconciler started. */
  long count() {
    return openings.get();
  }

  <R> R untracked(Supplier<R> read) {
    return reads.recordedBy(DEAF, read::get);
  }

  Set<String> clusters() {
    return clusters.names();
  }

  public Cluster cluster(String name) {
    return clusters.get(name);
  }

  public void noteOpened() {
    openings.incrementAndGet();
    tell();
  }

  /** Has the run on this thread come again when another informer is opened. */
  void awaitMoreThan(long before) {
    reads.note(source, MORE, Lens.OBJECTS);
    if (openings.get() != before) {
      tell();
    }
  }

  private void tell() {
    waiting.answerChanged(MORE, "was opened");
  }
}
