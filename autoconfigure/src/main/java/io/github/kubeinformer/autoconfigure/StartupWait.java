package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.engine.ClusterSecrets;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.core.PriorityOrdered;

/**
 * Holds the application's runners back until the informers and their derived views have synced, if
 * {@code informers.startup-timeout} asks for it. It is a runner itself because by then the web
 * server is up and liveness is reported.
 */
final class StartupWait implements ApplicationRunner, PriorityOrdered {

  private final Engine engine;
  private final Duration timeout;

  StartupWait(Engine engine, Duration timeout) {
    this.engine = engine;
    this.timeout = timeout;
  }

  @Override
  public void run(ApplicationArguments arguments) throws InterruptedException, ExecutionException {
    if (timeout.isZero()) {
      return;
    }
    Map<SharedInformer<?>, CompletableFuture<Void>> awaited = new LinkedHashMap<>();
    engine
        .find(ClusterSecrets.INFORMER)
        .ifPresent(secrets -> awaited.put(secrets, engine.clusters().whenComplete()));
    engine.informers().stream()
        .filter(informer -> informer.definition().readiness() != Readiness.IGNORE)
        .forEach(
            informer ->
                awaited.put(
                    informer,
                    informer
                        .whenSynced()
                        .thenCompose(synced -> informer.whenViewsAreSynced())
                        .toCompletableFuture()));
    try {
      Stages.all(awaited.values().stream()).get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException late) {
      awaited.values().removeIf(CompletableFuture::isDone);
      throw notSynced(
          awaited.keySet().stream()
              .flatMap(source -> source.members().stream())
              .map(Informer::status)
              .filter(status -> status.state() != InformerState.SYNCED)
              .toList(),
          awaited.keySet().stream()
              .flatMap(source -> source.awaitedViews().stream())
              .map(view -> "\n  " + view.title() + ": Not every object has been tried.")
              .collect(Collectors.joining()));
    }
  }

  private static ConfigurationException notSynced(List<InformerStatus> unsynced, String ofViews) {
    return new ConfigurationException(
        "Not every informer synced within informers.startup-timeout."
            + unsynced.stream().map(StartupWait::line).collect(Collectors.joining())
            + ofViews,
        unsynced.stream()
                .flatMap(status -> status.problem().stream())
                .map(problem -> problem.cure() + " ")
                .distinct()
                .collect(Collectors.joining())
            + "If it needs more time, raise the timeout.");
  }

  private static String line(InformerStatus status) {
    return "\n  "
        + Text.quoted(status.name())
        + ObjectId.in(status.cluster())
        + ": "
        + status.problem().map(InformerProblem::message).orElse("Still listing.");
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
