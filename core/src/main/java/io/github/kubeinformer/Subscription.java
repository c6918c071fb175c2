package io.github.kubeinformer;

import java.util.concurrent.CompletionStage;

/** The registration of one handler or reconciler with an informer. Thread-safe. */
public interface Subscription extends AutoCloseable {

  /**
   * Completes once the handler has been called for each initial object or, for a whole-set handler,
   * has returned normally once. Fails if the subscription is closed first. Handlers start with the
   * application context, so do not wait for this stage while a bean is being created.
   */
  CompletionStage<Void> whenCaughtUp();

  /**
   * Ends the subscription. Once this has returned, no new call starts. A running call is not
   * interrupted, and this method waits for it only until that call is a quarter of a second old.
   * May be called from the handler itself, and more than once.
   */
  @Override
  void close();
}
