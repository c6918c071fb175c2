package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Lists the open informers, tells followers when they change, and keeps the JVM alive while any is
 * running. Thread-safe: each change takes the control lock, and questions take no lock.
 */
final class InformerRegistry {
  private final Threads threads;
  private final List<Consumer<String>> followers = new CopyOnWriteArrayList<>();

  // Written under the control lock.
  private final List<SharedInformer<?>> informers = new CopyOnWriteArrayList<>();
  private final Map<String, SharedInformer<?>> byName = new ConcurrentHashMap<>();

  // Guarded by the control lock.
  private final KeepAlive keepAlive = new KeepAlive();
  private boolean cachesStarted;

  InformerRegistry(Threads threads) {
    this.threads = threads;
  }

  /** Returns the informers in the order in which they were added. */
  List<SharedInformer<?>> all() {
    return List.copyOf(informers);
  }

  Optional<SharedInformer<?>> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** Returns the wanted name, or a variant of it if an informer has that name. */
  String freeName(String wanted) {
    return Text.firstFree(wanted, byName.keySet());
  }

  void add(SharedInformer<?> informer) {
    threads
        .control()
        .run(
            () -> {
              informers.add(informer);
              byName.put(informer.name(), informer);
              keepAlive.set(cachesStarted);
            });
  }

  void remove(SharedInformer<?> informer) {
    threads
        .control()
        .run(
            () -> {
              if (byName.remove(informer.name(), informer)) {
                informers.remove(informer);
                keepAlive.set(cachesStarted && !informers.isEmpty());
                tellFollowers(informer.name());
              }
            });
  }

  void setCachesStarted(boolean started) {
    threads
        .control()
        .run(
            () -> {
              cachesStarted = started;
              keepAlive.set(started && !informers.isEmpty());
            });
  }

  /** See {@link Engine#follow}. */
  void follow(Consumer<String> follower) {
    Strand strand = new Strand(threads.handlers(), threads.timer(), () -> {});
    Set<String> due = ConcurrentHashMap.newKeySet();
    Consumer<String> soon =
        name -> {
          if (due.add(name)) {
            strand.execute(
                () -> {
                  due.remove(name);
                  follower.accept(name);
                });
          }
        };
    List<String> first = names();
    first.forEach(follower);
    followers.add(soon);
    Stream.concat(first.stream(), names().stream()).forEach(soon);
  }

  /** Only hands work to other threads, so the caller may hold any lock. */
  void tellFollowers(String informer) {
    followers.forEach(follower -> follower.accept(informer));
  }

  private List<String> names() {
    return informers.stream().map(SharedInformer::name).toList();
  }
}
