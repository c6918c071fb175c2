package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.support.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** What plain views add to an event, and what their bulk reads cost. */
final class ViewsTrial implements Trial {
  private static final List<Function<Pod, @Nullable Object>> PROJECTIONS =
      List.of(
          pod -> pod.getStatus().getPodIP(),
          pod -> pod.getSpec().getNodeName(),
          pod -> Map.copyOf(pod.getMetadata().getLabels()),
          pod -> pod.getSpec().getContainers().stream().map(Container::getImage).toList());

  private final Starter starter;
  private final Informer<Pod> pods;
  private final List<InformerView<Object>> views = new ArrayList<>();
  private Map<Long, Long> mark = Map.of();

  /** Takes a kubeconfig. */
  ViewsTrial(List<String> arguments) {
    starter = new Starter(Path.of(arguments.get(0)));
    pods = starter.synced(InformerSpec.of(Pod.class).inAllNamespaces());
  }

  /** The numbers of views take turns, so that a change in the machine's speed is one for all. */
  static void measure(Size size, Results results) throws IOException {
    int changes = size.orFew(2_000);
    try (ReplayServer server = new ReplayServer()) {
      Replay replay = server.serve(Kind.PODS, Served.of(Pods.services(changes)));
      try (Fork fork = Fork.trying(ViewsTrial.class, RealCases.HEAP, server.kubeconfig())) {
        for (int burst = -size.seconds(); burst <= size.seconds(); burst++) {
          for (int views : List.of(0, 1, 2, 4)) {
            fork.ask("views " + views);
            replay.update(0, changes);
            long cpu = fork.ask("seen " + replay.version())[0];
            if (burst >= 0) {
              results.add(
                  "CPU of a pod's event with " + Text.count(views, "view") + ", µs",
                  cpu / 1e3 / changes);
            }
          }
        }
      }
    }
    int count = size.orFew(100_000);
    try (ReplayServer server = new ReplayServer()) {
      server.serve(Kind.PODS, Served.of(Pods.services(count)));
      try (Fork fork = Fork.trying(ViewsTrial.class, RealCases.HEAP, server.kubeconfig())) {
        fork.ask("views 1");
        long[] nanos = fork.ask("read " + size.orFew(400));
        String among = " among %,d pods, µs".formatted(count);
        results.add("list(\"app in (a,b)\") that finds nothing" + among, nanos[0] / 1e3);
        results.add("A view's keySet().contains" + among, nanos[1] / 1e3);
        results.add("A view's values()" + among, nanos[2] / 1e3);
      }
    }
  }

  @Override
  public LongStream obey(String command, int count) {
    if (command.equals("views")) {
      views.forEach(InformerView::close);
      views.clear();
      PROJECTIONS.subList(0, count).forEach(projection -> views.add(pods.view(projection)));
      mark = Gauges.cpuNanosByThread();
      return LongStream.empty();
    } else if (command.equals("seen")) {
      Pod last =
          new PodBuilder()
              .withNewMetadata()
              .withNamespace("any")
              .withName("any")
              .withResourceVersion("" + count)
              .endMetadata()
              .build();
      pods.whenSeen(last, Fork.LONGEST).toCompletableFuture().join();
      return LongStream.of(Gauges.cpuNanosSince(mark));
    }
    ResourceKey key = pods.keys().iterator().next();
    InformerView<Object> view = views.get(0);
    return Stream.<BooleanSupplier>of(
            () -> pods.list("app in (a,b)").isEmpty(),
            () -> view.keySet().contains(key),
            () -> !view.values().isEmpty())
        .mapToLong(read -> medianNanos(read, count));
  }

  private static long medianNanos(BooleanSupplier read, int times) {
    long[] nanos = new long[times];
    for (int i = 0; i < times; i++) {
      long began = System.nanoTime();
      Assert.state(read.getAsBoolean(), "The read gave a wrong answer.");
      nanos[i] = System.nanoTime() - began;
    }
    Arrays.sort(nanos);
    return nanos[times / 2];
  }

  @Override
  public void close() {
    starter.close();
  }
}
