package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.client.kubeconfig.Login.Credentials;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Stages;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one API server, in the form of fabric8's factory of HTTP clients. A request
 * that needs new credentials passes through one thread, which ends when idle, so that neither a
 * caller nor a network thread waits for a file or a plugin.
 */
public final class Connection implements HttpClient.Factory {

  private final Access access;
  private final HttpClient.Factory backends;
  private final Login login;
  private final Executor thread;
  private final Runnable whenClosed;

  /** Guarded by this. The last backend is in use, and the others still have open responses. */
  private final List<Backend> open = new ArrayList<>();

  private volatile boolean closed;
  private volatile long rejectedAt = System.nanoTime();

  /**
   * {@code thread} must run one task at a time. If it is an ExecutorService, this connection shuts
   * it down on closing.
   */
  Connection(Access access, HttpClient.Factory backends, Executor thread, Runnable whenClosed) {
    this.thread = thread;
    this.whenClosed = whenClosed;
    this.access = access;
    this.backends = backends;
    OAuthTokenProvider ours =
        () ->
            call(null, (backend, now) -> CompletableFuture.completedFuture(now.authorization()))
                .join()
                .replaceFirst("^Bearer ", "");
    this.login = new Login(access, ours);
    Config config = access.config();
    if (config.getOauthToken() == null
        && config.getOauthTokenProvider() == null
        && (access.issuer() != null || access.tokenFile() != null)) {
      // For an application that makes another client from this one's configuration.
      config.setOauthTokenProvider(ours);
    }
    open.add(new Backend(backends, access, login.tls()));
  }

  /** Opens a client with the default serialization. */
  public static KubernetesClient open(Access access, HttpClient.Factory usual) {
    return open(access, usual, Mappers.defaultSerialization());
  }

  /** Reads and checks the files that the access names. A plugin runs at the first request. */
  public static KubernetesClient open(
      Access access, HttpClient.Factory usual, KubernetesSerialization serialization) {
    return builder(access, usual).withKubernetesSerialization(serialization).build();
  }

  /** The same, for a caller that has more to set. Build exactly one client. */
  public static KubernetesClientBuilder builder(Access access, HttpClient.Factory usual) {
    SharedVertx vertx = Backend.isVertx(usual) ? SharedVertx.forOneCluster() : null;
    HttpClient.Factory backends = vertx == null ? usual : vertx.backends();
    Runnable closer = vertx == null ? () -> {} : vertx::close;
    try {
      return new KubernetesClientBuilder()
          .withConfig(access.config())
          .withHttpClientFactory(
              ConfigurationException.at(
                  access.origin(), () -> new Connection(access, backends, ownThread(), closer)));
    } catch (RuntimeException refused) {
      closer.run();
      throw refused;
    }
  }

  static Executor ownThread() {
    return new ThreadPoolExecutor(
        0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Connection::newThread);
  }

  private static Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "informer-credentials");
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public HttpClient.Builder newBuilder() {
    return backends.newBuilder();
  }

  @Override
  public HttpClient.Builder newBuilder(Config config) {
    return AuthenticatedClient.builder(this, backend().interceptors());
  }

  Access access() {
    return access;
  }

  /** Notes a 401, so that the next request gets its credentials anew. */
  void rejected() {
    rejectedAt = System.nanoTime();
  }

  /**
   * Makes a call once there are credentials. {@code patience} limits the wait for an {@link
   * Issuer}, and null means no limit.
   */
  <R> CompletableFuture<R> call(
      @Nullable Duration patience, BiFunction<Backend, Credentials, CompletableFuture<R>> call) {
    Credentials recent = login.recent(rejectedAt);
    CompletableFuture<Void> sent = new CompletableFuture<>();
    Backend ready = recent == null ? null : hold(recent.tls(), sent);
    if (recent == null || ready == null) {
      return callOnThread(patience, call);
    }
    try {
      return Stages.of(() -> call.apply(ready, recent));
    } finally {
      sent.complete(null);
    }
  }

  /**
   * Returns the backend in use, which stays open until the future completes, if it has that TLS.
   */
  private synchronized @Nullable Backend hold(Tls tls, CompletableFuture<?> until) {
    Backend current = backend();
    if (closed || !current.uses(tls)) {
      return null;
    }
    current.holdUntil(until);
    return current;
  }

  private <R> CompletableFuture<R> callOnThread(
      @Nullable Duration patience, BiFunction<Backend, Credentials, CompletableFuture<R>> call) {
    long askedAt = System.nanoTime();
    CompletableFuture<CompletableFuture<R>> started = new CompletableFuture<>();
    CompletableFuture<Void> turn = new CompletableFuture<>();
    Issuer issuer = access.issuer();
    if (issuer != null && patience != null) {
      Stages.onDone(
          turn.orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS),
          late -> {
            if (late != null) {
              started.completeExceptionally(stillWaiting(issuer));
            }
          });
    }
    Runnable task =
        () -> {
          try {
            if (closed) {
              throw closed();
            } else if (!turn.isDone()) {
              Credentials credentials = login.current(askedAt, rejectedAt);
              Backend backend = backendFor(credentials.tls());
              if (turn.complete(null)) {
                started.complete(call.apply(backend, credentials));
              }
            }
          } catch (InterruptedException closing) {
            started.completeExceptionally(closed());
          } catch (RuntimeException | Error failure) {
            started.completeExceptionally(failure);
          }
        };
    try {
      thread.execute(task);
    } catch (RejectedExecutionException closing) {
      started.completeExceptionally(closed());
    }
    return started.thenCompose(answer -> answer);
  }

  /** An IOException, so that fabric8 tries the application's own requests again. */
  private static IOException stillWaiting(Issuer issuer) {
    ConfigurationException slow =
        new ConfigurationException(
            "The " + issuer + " has not answered yet.",
            "It is given %d s. Check that kubectl can log in without a prompt."
                .formatted(Issuer.LIMIT.toSeconds()));
    return new IOException(slow.getMessage(), slow);
  }

  private static IllegalStateException closed() {
    return new IllegalStateException("The client is closed.");
  }

  synchronized Backend backend() {
    return open.get(open.size() - 1);
  }

  private synchronized Backend backendFor(Tls tls) {
    Backend before = backend();
    if (closed) {
      throw closed();
    } else if (!before.uses(tls)) {
      open.add(new Backend(backends, access, tls));
      before.retire();
      open.removeIf(backend -> backend.http().isClosed());
    }
    return backend();
  }

  /** The interrupt kills a running plugin, and the waiting requests fail. */
  void close() {
    closed = true;
    if (thread instanceof ExecutorService own) {
      own.shutdownNow().forEach(Runnable::run);
    }
    List<Backend> all;
    synchronized (this) {
      all = List.copyOf(open);
    }
    all.forEach(backend -> backend.http().close());
    whenClosed.run();
  }
}
