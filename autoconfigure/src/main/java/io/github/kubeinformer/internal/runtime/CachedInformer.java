package io.github.kubeinformer.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.spec.Definition;
import io.github.kubeinformer.internal.spec.LabelSelector;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An informer as its users hold it. Reads go to its {@link Cache}, and everything else to its
 * {@link Control}, under the engine's lock.
 *
 * @param <T> the bound type
 */
public class CachedInformer<T extends HasMetadata> implements Informer<T> {

  final Control control;
  private final Engine engine;
  private final Cache<T> cache;

  CachedInformer(Engine engine, String name, Definition definition, Class<T> type) {
    this.engine = engine;
    this.cache =
        new Cache<>(
            name,
            definition,
            new Decoder<>(name, type, engine.mapper, engine.threads.timer()),
            engine.threads.timer());
    this.control = new Control(engine, name, definition, cache);
  }

  public String name() {
    return control.name;
  }

  public Definition definition() {
    return control.definition;
  }

  @Override
  public Optional<T> get(@Nullable String namespace, String name) {
    return get(new ResourceKey(namespace, name));
  }

  @Override
  public Optional<T> get(ResourceKey key) {
    Part part = cache.partFor(key.namespace());
    return Optional.ofNullable(part == null ? null : part.store().get(key))
        .map(cache.decoder::decode);
  }

  @Override
  public Set<ResourceKey> keys() {
    return cache.snapshot().stream().map(StoredObject::key).collect(Collectors.toSet());
  }

  @Override
  public List<T> list() {
    return decodeAll(cache.snapshot().stream());
  }

  @Override
  public List<T> list(String labelSelector) {
    LabelSelector selector = LabelSelector.parse(labelSelector);
    return decodeAll(
        cache.snapshot().stream()
            .filter(
                object ->
                    selector.selectsEverything() || selector.matches(FieldPath.labels(object))));
  }

  @Override
  public Stream<T> stream() {
    return decode(cache.snapshot().stream());
  }

  @Override
  public List<T> byIndex(String index, String value) {
    return decodeAll(cache.<StoredObject>byIndex(index, value, part -> part.store()::get).stream());
  }

  private Stream<T> decode(Stream<StoredObject> objects) {
    return objects.map(cache.decoder::tryDecode).filter(Optional::isPresent).map(Optional::get);
  }

  private List<T> decodeAll(Stream<StoredObject> objects) {
    return decode(objects).collect(Collectors.toCollection(ArrayList::new));
  }

  @Override
  public <V> InformerView<V> view(Function<? super T, ? extends @Nullable V> projection) {
    View<T, V> view = new View<>(cache, requireNonNull(projection), this::drop);
    build(view.derivation);
    return view;
  }

  /** Adds an index whose values come from the user's code, which may return null for none. */
  public void addIndex(String index, Function<? super T, @Nullable Collection<String>> values) {
    String what = "index " + Text.quoted(index);
    Function<T, Collection<String>> copied =
        bound ->
            Stream.ofNullable(values.apply(bound))
                .flatMap(Collection::stream)
                .filter(Objects::nonNull)
                .toList();
    build(
        cache.addIndex(
            index,
            object ->
                cache
                    .decoder
                    .tryDecode(object)
                    .flatMap(bound -> cache.guarded(what, object, () -> copied.apply(bound)))
                    .orElse(List.of())));
  }

  private void build(Derivation<?> derivation) {
    cache.checkOpen();
    cache.eager.add(derivation);
    engine.reading(control.parts::all).forEach(part -> part.piece(derivation));
  }

  private void drop(Derivation<?> derivation) {
    cache.eager.remove(derivation);
    engine.reading(control.parts::all).forEach(part -> part.drop(derivation));
  }

  @Override
  public InformerStatus status() {
    return engine.reading(control::status);
  }

  /** Tells whether this informer keeps the application out of service. */
  public boolean holdsReadiness() {
    return engine.reading(control::holdsReadiness);
  }

  @Override
  public CompletionStage<Void> whenSynced() {
    return engine.threads.handOver(engine.reading(control::whenReadable));
  }

  @Override
  public CompletionStage<Void> relist() {
    cache.checkOpen();
    return engine.threads.handOver(engine.reading(control::relist));
  }

  @Override
  public CompletionStage<Void> whenSeen(HasMetadata written, Duration timeout) {
    CompletableFuture<Void> seen = new CompletableFuture<>();
    ObjectMeta metadata = Objects.requireNonNullElseGet(written.getMetadata(), ObjectMeta::new);
    String namespace = Objects.requireNonNullElse(metadata.getNamespace(), "");
    long version = ScannedObject.number(metadata.getResourceVersion());
    synchronized (engine.lock) {
      CompletableFuture<Void> readable = control.whenReadable();
      try {
        if (version < 0) {
          throw new IllegalArgumentException(
              Text.quoted(metadata.getName())
                  + " has no numeric resourceVersion. Pass the server's reply to the write.");
        }
        cache.checkScope(namespace);
        Stages.onDone(readable, failure -> awaitVersion(namespace, version, seen));
      } catch (IllegalArgumentException refusal) {
        seen.completeExceptionally(refusal);
      }
      if (seen.isCompletedExceptionally()) {
        return seen;
      }
      Timer.Alarm alarm =
          engine
              .threads
              .timer()
              .after(
                  timeout,
                  () ->
                      seen.completeExceptionally(
                          new TimeoutException(
                              "Informer "
                                  + Text.quoted(control.name)
                                  + " has not reached version "
                                  + version
                                  + " after "
                                  + timeout
                                  + ".")));
      Stages.onDone(control.untilClosed(seen), failure -> alarm.cancel());
    }
    return engine.threads.handOver(seen);
  }

  private void awaitVersion(String namespace, long version, CompletableFuture<Void> seen) {
    Optional<Part> part =
        control.parts.all().stream()
            .filter(
                candidate -> List.of("", namespace).contains(candidate.watch.target.namespace()))
            .findFirst();
    if (part.isPresent()) {
      part.get().watch.await(version, seen);
    } else if (!cache.isClosed()) {
      seen.completeExceptionally(
          cache.outOfScope(namespace, "See its status for what it watches."));
    }
  }

  @Override
  public Subscription subscribe(InformerListener<T> listener) {
    return subscribe(HandlerOptions.defaults(), listener);
  }

  @Override
  public Subscription subscribe(HandlerOptions options, InformerListener<T> listener) {
    return new Subscribing<>(engine, control, cache).toEvents(options, requireNonNull(listener));
  }

  @Override
  public Subscription subscribeAll(Consumer<List<T>> listener) {
    return subscribeAll(HandlerOptions.defaults(), listener);
  }

  @Override
  public Subscription subscribeAll(HandlerOptions options, Consumer<List<T>> listener) {
    return new Subscribing<>(engine, control, cache).toWholeSet(options, requireNonNull(listener));
  }

  @Override
  public String toString() {
    return "Informer " + Text.quoted(control.name);
  }
}
