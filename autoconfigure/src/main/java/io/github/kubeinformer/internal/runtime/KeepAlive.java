package io.github.kubeinformer.internal.runtime;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM of an application with no web server from exiting while it has informers, since all
 * working threads are daemons. Guarded by the engine's lock.
 */
final class KeepAlive {

  private @Nullable CompletableFuture<Void> release;

  void set(boolean wanted) {
    if (wanted && release == null) {
      release = new CompletableFuture<>();
      Thread thread = new Thread(release::join, "informer-keep-alive");
      thread.setDaemon(false);
      thread.start();
    } else if (!wanted && release != null) {
      release.complete(null);
      release = null;
    }
  }
}
