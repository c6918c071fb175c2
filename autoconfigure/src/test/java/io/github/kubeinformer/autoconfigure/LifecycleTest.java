package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.controlplane.Ports;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Footprint;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.context.support.DefaultLifecycleProcessor;

class LifecycleTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  private static final InformerSpec<ConfigMap> CONFIG_MAPS = InformerSpec.of(ConfigMap.class);

  @AutoClose private final App app = new App(CLUSTER.connection(), "informers.watch.configmaps=");

  @Test
  void shutdownKeepsTimeToReleaseTheLeaseWithinThePodsGracePeriod() {
    assertThat(IntStream.of(3, 30, 120).mapToObj(Duration::ofSeconds).map(Shutdown::timeForCalls))
        .map(Duration::toSeconds)
        .containsExactly(2L, 20L, 110L);
  }

  @Test
  void shutdownLetsARunningCallFinishAndStartsNoOther() {
    CLUSTER.put("test", "a", "1");
    CLUSTER.put("test", "b", "1");
    Semaphore leave = new Semaphore(0);
    List<String> finished = new CopyOnWriteArrayList<>();
    Informer<ConfigMap> informer = app.with().informer("configmaps");
    informer.subscribe(
        event -> {
          leave.acquire();
          finished.add("cache has " + informer.keys().size());
        });
    eventually(() -> assertThat(leave.hasQueuedThreads()).isTrue());

    SmartLifecycle handlers = app.getBean("informerHandlersLifecycle", SmartLifecycle.class);
    CompletableFuture<Void> closed =
        CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
    eventually(() -> assertThat(handlers.isRunning()).isFalse());
    throughout(Duration.ofMillis(300), () -> assertThat(closed).isNotDone());
    leave.release(2);
    Waits.join(closed);
    assertThat(finished).containsExactly("cache has 2");
  }

  @Test
  void shutdownDeliversADeletionThatWaitsAndPassesOverOtherEvents() {
    CLUSTER.put("test", "a", "1");
    Semaphore leave = new Semaphore(0);
    List<String> calls = new CopyOnWriteArrayList<>();
    Informer<ConfigMap> informer = app.with().informer("configmaps");
    informer.subscribe(
        event -> {
          leave.acquire();
          calls.add(event.type() + " " + event.key().name());
        });
    eventually(() -> assertThat(leave.hasQueuedThreads()).isTrue());
    CLUSTER.put("test", "b", "1");
    CLUSTER.client.configMaps().withName("a").delete();
    eventually(() -> assertThat(informer.keys()).containsExactly(new ResourceKey("test", "b")));

    CompletionStage<Void> stopped =
        app.getBean(Engine.class)
            .stopHandlers(Deadline.after(Duration.ofMinutes(1), app.getBean(Engine.class).timer()));
    leave.release(3);

    Waits.join(stopped);
    assertThat(calls).containsExactly("ADDED a", "DELETED a");
  }

  @Test
  void clusterThatStopsStartUpLeavesNoThreadBehind(@TempDir Path folder) {
    AtomicInteger closes = new AtomicInteger();
    App failing =
        new App(
            CLUSTER.connection(), "informers.clusters.east.kubeconfig=" + folder.resolve("none"));
    failing.registerBean(
        Threads.class,
        () -> new Threads(new VirtualTimer(), task -> {}, task -> {}, closes::incrementAndGet));

    assertThatThrownBy(failing::with).hasMessageContaining("There is no file");
    assertThat(closes).hasPositiveValue();
  }

  @Test
  void callThatOutlastsThePhaseTimeoutIsInterrupted() {
    DefaultLifecycleProcessor processor = new DefaultLifecycleProcessor();
    processor.setTimeoutPerShutdownPhase(100);
    app.registerBean("lifecycleProcessor", DefaultLifecycleProcessor.class, () -> processor);
    Semaphore never = new Semaphore(0);
    CompletableFuture<Throwable> ending = new CompletableFuture<>();
    app.with()
        .informer("configmaps")
        .subscribeAll(all -> ending.complete(catchThrowable(never::acquire)));
    eventually(() -> assertThat(never.hasQueuedThreads()).isTrue());
    app.stop();
    assertThat(Waits.join(ending)).isInstanceOf(InterruptedException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void pausedOrStoppedContextCarriesOn(boolean pause) {
    CLUSTER.put("test", "stays", "1");
    CLUSTER.put("test", "goes", "1");
    Informer<ConfigMap> informer = app.with().informer("configmaps");
    Recorder<ConfigMap> handler = Recorder.on(informer);
    handler.events.clear();
    Runnable halt = pause ? app::pause : app::stop;
    halt.run();
    assertThat(informer.status().state()).isEqualTo(InformerState.STOPPED);

    CLUSTER.client.configMaps().withName("goes").delete();
    CLUSTER.put("test", "comes", "1");
    Runnable carryOn = pause ? app::restart : app::start;
    carryOn.run();
    eventually(
        () ->
            assertThat(handler.events)
                .map(event -> event.type() + " " + event.key().name())
                .containsExactlyInAnyOrder("DELETED goes", "ADDED comes"));
    awaitState(informer, InformerState.SYNCED);
  }

  @Test
  void subscriptionCanBeClosedFromInsideItsHandler() {
    Informer<ConfigMap> informer = app.with().synced("configmaps");
    CompletableFuture<Subscription> self = new CompletableFuture<>();
    AtomicInteger calls = new AtomicInteger();
    self.complete(
        informer.subscribe(
            event -> {
              self.join().close();
              calls.incrementAndGet();
            }));
    Recorder<ConfigMap> other = Recorder.on(informer);
    IntStream.range(0, 5).forEach(i -> CLUSTER.put("test", "c" + i, "1"));
    eventually(() -> assertThat(List.of(other.events.size(), calls.get())).containsExactly(5, 1));
    assertThat(informer.status().handlers()).hasSize(1);
  }

  @Test
  void closingAnInformerEndsItsOwnSubscriptionsAndViewsAndNobodyElses() {
    Informer<ConfigMap> declared = app.with().synced("configmaps");
    int requests = CLUSTER.server.getRequestCount();
    CloseableInformer<ConfigMap> mine = app.open(CONFIG_MAPS);
    assertThat(mine.keys()).as("joining a synced watch is immediate").isEmpty();
    Recorder<ConfigMap> myHandler = Recorder.on(mine);
    InformerView<String> myView = mine.view(ConfigMap::getKind);
    ConfigMap future = Samples.configMap("test", "a", "1");
    future.getMetadata().setResourceVersion("999999");
    CompletionStage<Void> waiting = mine.whenSeen(future, Duration.ofHours(1));
    Recorder<ConfigMap> theirs = Recorder.on(declared);
    assertThat(CLUSTER.server.getRequestCount()).isEqualTo(requests);

    mine.close();
    mine.close();
    CLUSTER.put("test", "a", "1");
    eventually(() -> assertThat(theirs.seen()).containsExactly("ADDED a WATCH"));
    assertThat(myHandler.seen()).isEmpty();
    assertThat(mine.status().state()).isEqualTo(InformerState.STOPPED);
    assertThatThrownBy(() -> Waits.join(waiting)).hasMessageContaining("is closed");
    assertThat(
            List.<Runnable>of(
                mine::list,
                mine::whenSynced,
                mine::relist,
                myView::size,
                () -> mine.subscribe(myHandler),
                () -> mine.view(ConfigMap::getKind)))
        .allSatisfy(
            use ->
                assertThatIllegalStateException()
                    .isThrownBy(use::run)
                    .withMessageContaining("is closed"));
  }

  static class Opener {
    final CloseableInformer<Pod> pods;

    Opener(Informers informers) {
      pods = informers.open(InformerSpec.of(Pod.class));
      Waits.join(pods.whenSynced());
    }
  }

  static class SyncListener {
    final List<Boolean> toldWhenStarted = new CopyOnWriteArrayList<>();
    private final SmartLifecycle caches;

    SyncListener(@Qualifier("informerCachesLifecycle") SmartLifecycle caches) {
      this.caches = caches;
    }

    @EventListener
    void changed(InformerStateChangedEvent event) {
      toldWhenStarted.add(caches.isRunning());
    }
  }

  @Test
  void changeOfStateBeforeTheContextStartsIsAnnouncedOnceItHas() {
    try (App early = new App(CLUSTER.connection())) {
      SyncListener listener =
          early.with(Opener.class, SyncListener.class).getBean(SyncListener.class);
      eventually(() -> assertThat(listener.toldWhenStarted).containsExactly(true));
    }
  }

  @Test
  void informerCanBeOpenedBeforeTheContextStartsButNotAfterItHasClosed() {
    Informer<Pod> pods = app.with(Opener.class).getBean(Opener.class).pods;
    Informers informers = app.getBean(Informers.class);
    assertThat(pods.list()).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> informers.open(CONFIG_MAPS.inNamespaces("../x")))
        .withMessageContaining("not a namespace");
    app.close();
    assertThatIllegalStateException().isThrownBy(pods::list);
    assertThatIllegalStateException().isThrownBy(() -> informers.open(CONFIG_MAPS));
    eventually(() -> assertThat(Footprint.threadsNamed("informer-")).isZero());
  }

  @Test
  void beforeTheSyncEveryReadThrowsAndStagesFailAtShutdown() {
    App cutOff =
        App.start(
            List.of("informers.client.master-url=http://127.0.0.1:" + Ports.free()),
            "informers.watch.pods=");
    Informer<Pod> pods = cutOff.informer("pods");
    awaitProblem(pods, "Cannot list pods in namespace 'default'");
    InformerView<String> view = pods.view(Pod::getKind);
    assertThat(
            List.<Runnable>of(
                pods::list,
                pods::keys,
                pods::stream,
                view::size,
                view::values,
                () -> view.get("default", "a"),
                () -> pods.get("default", "a"),
                () -> pods.list("a"),
                () -> pods.byIndex("owner", "a")))
        .allSatisfy(
            read ->
                assertThatThrownBy(read::run)
                    .isInstanceOf(InformerNotSyncedException.class)
                    .hasMessageContaining("Cannot list"));
    List<CompletionStage<Void>> stages =
        List.of(pods.whenSynced(), pods.relist(), pods.subscribe(event -> {}).whenCaughtUp());
    cutOff.close();
    assertThat(stages)
        .allSatisfy(
            stage ->
                assertThatThrownBy(() -> Waits.join(stage))
                    .hasCauseInstanceOf(IllegalStateException.class));
  }

  @Test
  void noLeaseIsUsedUnlessAHandlerAsks() {
    try (App named =
        App.start(
            CLUSTER.connection(),
            "spring.application.name=Cart Service",
            "informers.watch.pods=")) {
      Informer<Pod> pods = named.informer("pods");
      Recorder.on(pods);
      assertThat(CLUSTER.client.leases().list().getItems()).isEmpty();
      Waits.join(
          pods.subscribe(HandlerOptions.defaults().leaderOnly(), event -> {}).whenCaughtUp());
      assertThat(CLUSTER.client.leases().withName("cart-service").get()).isNotNull();
    }
  }
}
