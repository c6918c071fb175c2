package io.github.kubeinformer;

import java.util.concurrent.CompletionStage;

/** One handler's attachment to an informer. Thread-safe. */
public interface Subscription extends AutoCloseable {

  /**
   * Completes once the handler has attempted each initial object or, for a whole-set handler, has
   * returned normally. Fails if the subscription is closed first. Handlers start with the
   * application context, so do not wait for this while a bean is being created.
   */
  CompletionStage<Void> whenCaughtUp();

  /**
   * Ends the subscription; once this has returned, no new call starts. A running call is not
   * interrupted, and is waited for only during its first quarter of a second. May be called from
   * the handler itself, and more than once.
   */
  @Override
  void close();
}
