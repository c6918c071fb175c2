package io.github.kubeinformer.internal.engine;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM of an application with no web server from exiting while it has informers, since all
 * working threads are daemons. Confined to the control lock.
 */
final class KeepAlive {

  private @Nullable CompletableFuture<Void> release;

  void set(boolean wanted) {
    if (wanted && release == null) {
      CompletableFuture<Void> released = new CompletableFuture<>();
      Thread thread = new Thread(released::join, "informer-keep-alive");
      thread.setDaemon(false);
      thread.start();
      release = released;
    } else if (!wanted && release != null) {
      release.complete(null);
      release = null;
    }
  }
}
