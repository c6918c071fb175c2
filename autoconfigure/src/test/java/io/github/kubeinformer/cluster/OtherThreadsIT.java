package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Reads that a run makes on other threads are tracked, and the reads of requests are not. */
@SideBySide
class OtherThreadsIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  enum Way {
    NEW_THREAD,
    COMMON_POOL,
    PARALLEL_STREAM,
    POOL_THAT_A_RUN_STARTED,
    SPRING_EXECUTOR,
    SPRING_SCHEDULER,
    SPRING_EXECUTOR_MADE_DURING_A_RUN
  }

  private final String ns = CLUSTER.namespace();
  private final List<String> seen = new CopyOnWriteArrayList<>();
  private final AtomicInteger decorated = new AtomicInteger();
  private final TaskDecorator own =
      task -> {
        decorated.incrementAndGet();
        return task;
      };
  private final ThreadPoolTaskExecutor spring = new ThreadPoolTaskExecutor();
  private final ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();

  @AutoClose("shutdown")
  private final ExecutorService pool = Executors.newSingleThreadExecutor();

  @AutoClose
  private final App app =
      new App(
          CLUSTER.connection(ns),
          "informers.watch.serviceaccounts=",
          "informers.watch.configmaps=");

  private final Informer<ConfigMap> maps;

  OtherThreadsIT() {
    spring.setTaskDecorator(own);
    app.registerBean(ThreadPoolTaskExecutor.class, () -> spring);
    app.registerBean(ThreadPoolTaskScheduler.class, () -> scheduler);
    app.registerBean(
        "lazy",
        Executor.class,
        () ->
            new SimpleAsyncTaskExecutor(
                task -> new Thread(null, task, "inherits-nothing", 0, false)),
        bean -> bean.setLazyInit(true));
    maps = app.with().synced("configmaps");
    CLUSTER.put(Samples.account(ns, "a"));
  }

  private String read() {
    return maps.get(ns, "read").map(map -> map.getData().get("value")).orElse("none");
  }

  private String readBy(Way way) throws Exception {
    Thread own = Thread.currentThread();
    CompletableFuture<String> elsewhere = new CompletableFuture<>();
    Runnable task = () -> elsewhere.complete(read());
    switch (way) {
      case NEW_THREAD -> new Thread(task).start();
      case COMMON_POOL -> ForkJoinPool.commonPool().execute(task);
      case PARALLEL_STREAM ->
          Stream.of(1, 2)
              .parallel()
              .forEach(
                  any -> {
                    if (Thread.currentThread() == own) {
                      Waits.eventually(() -> assertThat(elsewhere).isDone());
                    } else {
                      task.run();
                    }
                  });
      case POOL_THAT_A_RUN_STARTED -> pool.execute(task);
      case SPRING_EXECUTOR -> spring.execute(task);
      case SPRING_SCHEDULER -> scheduler.execute(task);
      case SPRING_EXECUTOR_MADE_DURING_A_RUN -> app.getBean("lazy", Executor.class).execute(task);
    }
    Waits.eventually(() -> assertThat(elsewhere).isDone());
    return elsewhere.get();
  }

  @ParameterizedTest
  @EnumSource
  void readIsTracked(Way way) throws Exception {
    spring.submit(() -> "Its thread is older than any run.").get();
    scheduler.submit(() -> "So is this one.").get();
    app.informer("serviceaccounts")
        .reconcile(Operator.ANY_REPLICA, (account, run) -> seen.add(readBy(way)));
    eventually(() -> assertThat(seen).contains("none"));

    for (String value : List.of("1", "2")) {
      CLUSTER.put(ns, "read", value);
      eventually(() -> assertThat(seen).contains(value));
    }
    assertThat(decorated).as("the executor's own decorator").hasPositiveValue();
  }

  @Test
  void executorOfAnApplicationThatOnlyReadsAndHandlesIsLeftAlone() throws Exception {
    CLUSTER.put(ns, "read", "1");
    maps.subscribe(event -> seen.add(spring.submit(this::read).get()));
    eventually(() -> assertThat(seen).contains("1"));
    assertThat(spring).extracting("taskDecorator").isSameAs(own);
  }

  @Test
  void readOfARequestDuringARunCausesNoRun() throws Exception {
    CompletableFuture<Void> requestsDone = new CompletableFuture<>();
    Informer<ServiceAccount> accounts = app.informer("serviceaccounts");
    accounts.reconcile(
        Operator.ANY_REPLICA,
        (account, run) -> {
          seen.add(spring.submit(() -> "This run has started its thread.").get());
          requestsDone.join();
        });
    eventually(() -> assertThat(seen).hasSize(1));

    read();
    spring.submit(this::read).get();
    requestsDone.complete(null);
    Waits.join(maps.whenSeen(CLUSTER.put(ns, "read", "1"), Duration.ofMinutes(1)));

    eventually(() -> assertThat(accounts.status().handlers().get(0).backlog()).isZero());
    assertThat(seen).hasSize(1);
  }
}
