package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This starter's informer. */
final class StarterContender implements Contender {

  private final Starter starter;
  private final List<CloseableInformer<?>> single = new ArrayList<>();
  private final InformerSpec<? extends HasMetadata> spec;
  private @Nullable Informer<? extends HasMetadata> informer;

  StarterContender(Kind kind, Path kubeconfig) {
    starter = new Starter(kubeconfig);
    InformerSpec<? extends HasMetadata> chosen =
        switch (kind) {
          case PODS -> InformerSpec.of(Pod.class);
          case CONFIG_MAPS -> InformerSpec.of(ConfigMap.class);
          default -> InformerSpec.of(kind.plural + ".v1." + kind.group);
        };
    spec = chosen.inAllNamespaces();
  }

  Informer<? extends HasMetadata> informer() {
    return requireNonNull(informer);
  }

  @Override
  public void close() {
    starter.close();
  }

  @Override
  public void sync() {
    informer = starter.synced(spec);
  }

  /** Leaves so many watches open, each with one object and a handler that has been called. */
  void watchEach(int count) throws InterruptedException {
    CountDownLatch called = new CountDownLatch(Math.max(0, count - single.size()));
    while (single.size() < count) {
      single.add(watchOne(single.size(), called));
    }
    while (single.size() > count) {
      single.remove(single.size() - 1).close();
    }
    called.await();
  }

  /** Returns the median times to open one more such watch until it is handled, and to close it. */
  LongStream churn(int times) throws InterruptedException {
    long[] opens = new long[times];
    long[] closes = new long[opens.length];
    for (int i = 0; i < opens.length; i++) {
      CountDownLatch called = new CountDownLatch(1);
      long began = System.nanoTime();
      CloseableInformer<?> another = watchOne(single.size(), called);
      called.await();
      long opened = System.nanoTime();
      another.close();
      closes[i] = System.nanoTime() - opened;
      opens[i] = opened - began;
    }
    Arrays.sort(opens);
    Arrays.sort(closes);
    return LongStream.of(opens[opens.length / 2], closes[closes.length / 2]);
  }

  private CloseableInformer<?> watchOne(int number, CountDownLatch called) {
    CloseableInformer<?> one =
        starter.engine.open(
            spec.inNamespaces("team-" + number % Pods.NAMESPACES)
                .named("watch-" + number)
                .withFieldSelector("metadata.name=object-" + number));
    one.subscribe(event -> called.countDown());
    return one;
  }

  @Override
  public void readOne() {
    informer().get(informer().keys().iterator().next());
  }

  @Override
  public int useIndexes(String namespace) {
    informer().byIndex("owner", "none");
    return informer().byIndex("namespace", namespace).size();
  }

  @Override
  public void subscribe(Consumer<String> handler) {
    informer()
        .subscribe(
            HandlerOptions.defaults().on(EventType.ADDED, EventType.UPDATED, EventType.DELETED),
            event -> {
              if (event.type() != EventType.DELETED) {
                handler.accept(event.resource().getMetadata().getResourceVersion());
              }
            });
  }

  @Override
  public Stream<String> identities() {
    return informer().stream().map(Contender::identity);
  }
}
