package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.internal.watch.Clusters;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The whole engine on one thread and virtual time, facing a server that the test plays. It is for
 * timing, and for bytes that a real API server would not send.
 */
final class Script implements AutoCloseable {

  static final InformerSpec<Widget> WIDGETS = InformerSpec.of(Widget.class).inNamespaces("ns");

  final VirtualTimer timer = new VirtualTimer();
  final List<Call> calls = new ArrayList<>();
  final Deque<Call> unanswered = new ArrayDeque<>();
  final List<InformerState> states = new ArrayList<>();
  final List<InformerProblem> problems = new ArrayList<>();
  final Engine engine;

  /** Whether the server answers that it is alive, and how often it was asked. */
  boolean alive;

  int livenessChecks;

  /** Pooled connections that have gone silent. Each swallows the one request that uses it. */
  int deadConnections;

  private final Deque<Runnable> tasks = new ArrayDeque<>();

  Script() {
    this(WatchLength.DEFAULT);
  }

  Script(WatchLength length) {
    this(length, EngineSettings.NONE);
  }

  Script(WatchLength length, EngineSettings settings) {
    Config config = new ConfigBuilder(Config.empty()).withMasterUrl("http://127.0.0.1:1").build();
    Threads threads = new Threads(timer, tasks::add, tasks::add, () -> {});
    engine =
        new Engine(
            new Clusters(
                new io.fabric8.kubernetes.client.impl.KubernetesClientImpl(transport(), config),
                threads,
                length),
            threads,
            settings,
            event -> {
              if (event instanceof InformerStateChangedEvent change) {
                note(change);
              }
            });
    engine.startCaches();
    engine.startHandlers();
  }

  <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec) {
    CloseableInformer<T> informer = engine.open(spec);
    settle();
    return informer;
  }

  /** Lets time pass until the engine sends a request, which must be the expected one. */
  Call expect(String what) {
    settle();
    while (unanswered.isEmpty()) {
      timer.advance(timer.next().orElseThrow(), this::settle);
    }
    assertThat(unanswered.peek().what()).isEqualTo(what);
    return unanswered.poll();
  }

  /**
   * Answers the first list at version 10, and returns the watch after it, once that has proved
   * itself.
   */
  Call sync(String... items) {
    expect("list").list(10, items);
    Call watch = expect("watch from 10").open();
    pass(Duration.ofSeconds(2));
    return watch;
  }

  void pass(Duration time) {
    settle();
    timer.advance(time, this::settle);
  }

  /** Has the server deal with each request for a time, and returns those requests. */
  List<Call> serve(Duration time, Consumer<Call> server) {
    List<Call> served = new ArrayList<>();
    Runnable answerAll =
        () -> {
          settle();
          while (!unanswered.isEmpty()) {
            served.add(unanswered.peek());
            server.accept(unanswered.poll());
          }
        };
    answerAll.run();
    timer.advance(time, answerAll);
    return served;
  }

  /** Plays a healthy server that stays at one version, with no objects. */
  Consumer<Call> quiet(long version) {
    return call -> {
      if (call.parameter("watch") == null) {
        call.list(version);
      } else {
        timer.after(
            Duration.ofSeconds(Long.parseLong(call.parameter("timeoutSeconds"))), call.open()::end);
      }
    };
  }

  Duration now() {
    return timer.since(0);
  }

  void settle() {
    while (!tasks.isEmpty()) {
      tasks.poll().run();
    }
  }

  @Override
  public void close() {
    engine.close();
    settle();
  }

  private void note(InformerStateChangedEvent change) {
    states.add(change.state());
    change.problem().ifPresent(problems::add);
  }

  private boolean getsLiveConnection() {
    boolean live = deadConnections == 0;
    deadConnections -= live ? 0 : 1;
    return live;
  }

  private HttpClient transport() {
    return Call.transport(
        (request, reader) -> {
          Call call = new Call(request, reader, now(), this::settle);
          calls.add(call);
          if (getsLiveConnection()) {
            unanswered.add(call);
          }
          return call.response;
        },
        () -> {
          livenessChecks++;
          return getsLiveConnection() && alive
              ? CompletableFuture.completedFuture(null)
              : new CompletableFuture<>();
        });
  }
}
