package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stands around each call of a handler, on the call's thread. */
public interface CallObserver {

  CallObserver NONE = (informer, handler, call) -> failure -> {};

  /**
   * What a call is for.
   *
   * @param type an event's, ALL for the whole set, RECONCILE or FINALIZE
   * @param object null for the whole set
   */
  record Call(String type, @Nullable ObjectId object, int attempt) {}

  /** A call begins. Returns what to run when it ends, with what it threw. */
  Consumer<@Nullable Throwable> begin(InformerId informer, String handler, Call call);
}
