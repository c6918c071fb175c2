package io.github.kubeinformer.internal.requests;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.github.kubeinformer.internal.support.Stages;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What all of the application's clients share in a test, in every cluster. The test's own client is
 * not among them. Thread-safe.
 */
public final class ApplicationRequests {
  /** May take a request into its own hands, on the thread that makes it. */
  public interface Interference {
    Interference NONE = (call, server) -> Optional.empty();

    /**
     * Returns the answer that the application is to get, or nothing to let the request go its way.
     *
     * @param server sends the request, and waits for the answer
     */
    Optional<Answer> answer(ApiCall call, Supplier<Answer> server);
  }

  private final RoleCheck roles;
  private final LateEvents events = new LateEvents();
  private volatile Interference interference = Interference.NONE;

  // Guarded by this.
  private int unanswered;
  private long lastAnswer = System.nanoTime();

  public ApplicationRequests(RoleCheck roles) {
    this.roles = roles;
  }

  /**
   * Returns a client like the given one whose requests come through here. Closing it closes both.
   */
  public KubernetesClient observe(String cluster, KubernetesClient plain) {
    return new KubernetesClientBuilder()
        .withKubernetesSerialization(plain.getKubernetesSerialization())
        .withConfig(plain.getConfiguration())
        .withHttpClientFactory(new ObservedClient.Route(this, cluster, plain.getNamespace(), plain))
        .build();
  }

  public RoleCheck roles() {
    return roles;
  }

  public LateEvents events() {
    return events;
  }

  public void interfere(Interference chosen) {
    interference = chosen;
  }

  /** Returns for how long the application has not waited for any answer. */
  public synchronized Duration quietFor() {
    return unanswered > 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - lastAnswer);
  }

  Interference interference() {
    return interference;
  }

  void keepBusyUntil(CompletableFuture<?> answer) {
    begin();
    Stages.onDone(answer, failure -> end());
  }

  synchronized void begin() {
    unanswered++;
  }

  synchronized void end() {
    unanswered--;
    lastAnswer = System.nanoTime();
  }
}
