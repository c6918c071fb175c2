package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.CacheReader;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.LiveMap;
import io.github.kubeinformer.internal.informer.ViewContent;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Flow;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * A derived view, as its users hold it. Its {@link ViewDelivery} fills it. Thread-safe.
 *
 * @param <K> the key
 * @param <V> the value
 */
final class DerivedMap<K, V> extends LiveMap<K, V>
    implements DerivedView<K, V>, ReadSource.Derived, ViewContent<K, V> {

  private static final Selection KEYS = new Selection.Members("its keys");
  private static final Selection SYNC = new Selection.Unavailable("");

  private enum State {
    SYNCING,
    SYNCED,
    CLOSED
  }

  private final String name;
  private final long order;
  private final InformerSlice<?> slice;
  private final ReadTracking tracking;
  private final Threads threads;
  private final Table<K, V> table = new Table<>();
  private final Sources sources = new Sources();
  private final DependencyIndex dependents;
  private final ChangeStream<K, V> stream;
  private final Set<Follower<K>> followers = new CopyOnWriteArraySet<>();
  private final CompletableFuture<Void> firstPass = new CompletableFuture<>();

  private volatile State state = State.SYNCING;
  private volatile @Nullable Subscription subscription;
  private volatile @Nullable ViewDelivery<?, K, V> delivery;

  /** A view's function may read the views of a lower {@code order}. */
  DerivedMap(
      String name,
      long order,
      InformerSlice<?> slice,
      ReadTracking tracking,
      Threads threads,
      Callbacks callbacks) {
    this.name = name;
    this.order = order;
    this.slice = slice;
    this.tracking = tracking;
    this.threads = threads;
    this.dependents = DependencyIndex.ofView(name);
    this.stream = new ChangeStream<>(this, callbacks);
  }

  /** Returns words such as "view 'routes'". */
  String title() {
    return "view " + Text.quoted(name);
  }

  boolean isOlderThan(DerivedMap<?, ?> other) {
    return order < other.order;
  }

  /** Tells whether this is the other view, or has read it, perhaps through further views. */
  boolean isOrHasRead(DerivedMap<?, ?> other) {
    return equals(other)
        || sources.all().stream()
            .anyMatch(
                source -> source instanceof DerivedMap<?, ?> earlier && earlier.isOrHasRead(other));
  }

  /** Tells whether a Secret's content may have gone into a key. */
  boolean readsSecrets() {
    return Stream.concat(slice.sources().stream(), sources.all().stream())
        .anyMatch(
            source ->
                source instanceof DerivedMap<?, ?> earlier
                    ? earlier.readsSecrets()
                    : source instanceof CacheReader<?> cache
                        && Optional.ofNullable(cache.type())
                            .filter(ResourceType::isSecret)
                            .isPresent());
  }

  Table<K, V> table() {
    return table;
  }

  Sources sources() {
    return sources;
  }

  void setSubscription(Subscription made) {
    subscription = made;
  }

  void setDelivery(ViewDelivery<?, K, V> made) {
    delivery = made;
  }

  /** Says that each initial object has been tried. The caller may hold a lock. */
  void synced() {
    state = State.SYNCED;
    firstPass.complete(null);
    recovered("has synced");
  }

  /** Tells those who have found the view unsynced or incomplete. The caller may hold a lock. */
  void recovered(String how) {
    threads.engine().execute(() -> dependents.answerChanged(SYNC, how));
  }

  /**
   * Says that the view or its informer is closed. Called under the control lock, after the delivery
   * has been closed.
   */
  void ended() {
    state = State.CLOSED;
    delivery = null;
    Stages.failIfOpen(firstPass, this::closedException);
    table.close();
    dependents.informerClosed();
    followers.forEach(Follower::closed);
  }

  /** Tells of changes to the table. Call with no lock held. */
  void announce(List<Table.Delta<K, V>> deltas) {
    for (Table.Delta<K, V> delta : deltas) {
      followers.forEach(follower -> follower.changed(delta.key()));
      if (!dependents.isEmpty()) {
        tellDependents(delta);
      }
    }
  }

  private void tellDependents(Table.Delta<K, V> delta) {
    List<Selection> altered = new ArrayList<>();
    altered.add(new Selection.OfKey(delta.key(), Selection.Aspect.ALL_VALUES));
    if (delta.countChanged()) {
      altered.add(new Selection.OfKey(delta.key(), Selection.Aspect.COUNT));
    }
    if (!Table.same(delta.before(), delta.after())) {
      altered.add(new Selection.OfKey(delta.key(), Selection.Aspect.VALUE));
      altered.add(Selection.ALL);
    }
    if ((delta.before() == null) != (delta.after() == null)) {
      altered.add(new Selection.OfKey(delta.key(), Selection.Aspect.PRESENCE));
      altered.add(KEYS);
    }
    altered.forEach(question -> dependents.answerChanged(question, "changed"));
  }

  @Override
  public @Nullable V get(@Nullable Object key) {
    return lookUp(key, Selection.Aspect.VALUE);
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return lookUp(key, Selection.Aspect.PRESENCE) != null;
  }

  private @Nullable V lookUp(@Nullable Object key, Selection.Aspect aspect) {
    beforeReading(key, aspect);
    V value = key == null ? null : table.get(key);
    if (value == null) {
      checkOpen();
    }
    return value;
  }

  @Override
  public List<V> getAll(K key) {
    beforeReading(key, Selection.Aspect.ALL_VALUES);
    return unlessClosed(table.getAll(key));
  }

  @Override
  public int count(K key) {
    beforeReading(key, Selection.Aspect.COUNT);
    int count = table.count(key);
    checkOpen();
    return count;
  }

  @Override
  public int size() {
    beforeReading(KEYS);
    return unlessClosed(table.size());
  }

  @Override
  protected <R> List<R> snapshot(boolean keysOnly, BiFunction<K, V, R> item) {
    beforeReading(keysOnly ? KEYS : Selection.ALL);
    return unlessClosed(table.snapshot(item));
  }

  /** Allocates nothing, unless the read is tracked. */
  private void beforeReading(@Nullable Object key, Selection.Aspect aspect) {
    if (tracking.isTracking() && key != null) {
      beforeReading(new Selection.OfKey(key, aspect));
    } else if (state != State.SYNCED) {
      checkSynced();
    }
  }

  private void beforeReading(Selection selection) {
    tracking.note(this, selection, Lens.OBJECTS);
    if (state != State.SYNCED) {
      checkSynced();
    }
  }

  private void checkSynced() {
    tracking.note(this, SYNC, Lens.OBJECTS);
    checkOpen();
    if (state == State.SYNCING) {
      tracking.noteTooEarly(this);
      throw new InformerNotSyncedException(
          StringUtils.capitalize(title())
              + " has not synced yet. Wait for whenSynced() before reading.");
    }
  }

  /** A close empties the table, which a read that races with it must not take for an answer. */
  private <R> R unlessClosed(R answer) {
    checkOpen();
    return answer;
  }

  private void checkOpen() {
    if (state == State.CLOSED) {
      throw closedException();
    }
  }

  private IllegalStateException closedException() {
    return new IllegalStateException(StringUtils.capitalize(title()) + " is closed.");
  }

  @Override
  public CompletionStage<Void> whenSynced() {
    tracking.noteWait("whenSynced");
    start();
    return threads.handOver(firstPass);
  }

  @Override
  public Flow.Publisher<ViewChange<K, V>> changes() {
    return stream;
  }

  @Override
  public void close() {
    requireNonNull(subscription).close();
  }

  @Override
  public DependencyIndex dependents() {
    return dependents;
  }

  @Override
  public void start() {
    slice.start();
  }

  @Override
  public boolean isClosed() {
    return state == State.CLOSED;
  }

  @Override
  public Optional<Gap> gapIn(Read read) {
    ViewDelivery<?, K, V> filling = delivery;
    if (state != State.SYNCED || filling == null) {
      return Optional.of(gap("has not synced", () -> state == State.SYNCING))
          .filter(any -> !isClosed());
    }
    Read all = new Read(Selection.ALL, Lens.KEYS);
    return slice.sources().stream()
        .flatMap(source -> source.gapIn(all).stream())
        .findFirst()
        .or(filling::gap);
  }

  /** Makes a gap whose closing is told through {@link #recovered}. */
  Gap gap(String what, BooleanSupplier isOpen) {
    return new Gap(StringUtils.capitalize(title()) + " " + what, dependents, List.of(SYNC), isOpen);
  }

  @Override
  public boolean mayHaveGaps() {
    return gapIn(new Read(Selection.ALL, Lens.OBJECTS)).isPresent();
  }

  @Override
  public Optional<Gap> backlog() {
    return Optional.ofNullable(delivery)
        .flatMap(ViewDelivery::pendingWork)
        .or(
            () ->
                sources.awaited().stream()
                    .flatMap(
                        it ->
                            it instanceof Derived earlier
                                ? earlier.backlog().stream()
                                : Stream.empty())
                    .findFirst());
  }

  /** The work that is waited for may read a source that no call had read, which may lag too. */
  @Override
  public void awaitTold() {
    Set<ReadSource> told = new HashSet<>();
    slice.sources().forEach(ReadSource::awaitTold);
    ViewDelivery<?, K, V> filling = delivery;
    while (filling != null) {
      sources.awaited().stream().filter(told::add).forEach(ReadSource::awaitTold);
      filling.awaitPendingWork();
      if (told.containsAll(sources.awaited())) {
        return;
      }
    }
  }

  @Override
  public CompletionStage<?> whenReadable() {
    start();
    return firstPass;
  }

  @Override
  public Runnable follow(Follower<K> follower) {
    followers.add(follower);
    return () -> followers.remove(follower);
  }

  @Override
  public List<K> presentKeys() {
    return table.snapshot((key, value) -> key);
  }

  @Override
  public @Nullable Held<V> peek(K key) {
    return table.peek(key);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  @Override
  public String toString() {
    return StringUtils.capitalize(title());
  }
}
