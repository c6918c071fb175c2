package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.InformerEvent;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stands around each call of a handler, on the call's thread. */
public interface CallObserver {

  CallObserver NONE = (informer, handler, event) -> failure -> {};

  /**
   * A call begins.
   *
   * @param event null for a call with the whole set
   * @return what to run when it ends, with what it threw
   */
  Consumer<@Nullable Throwable> begin(
      String informer, String handler, @Nullable InformerEvent<?> event);
}
