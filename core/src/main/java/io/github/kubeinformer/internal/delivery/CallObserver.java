package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Is told of the beginning and the end of each call of a handler, on the call's thread. */
public interface CallObserver {

  CallObserver NONE = (informer, handler, call) -> failure -> {};

  /**
   * What a call is for.
   *
   * @param type the event's type, or ALL for the whole set, or RECONCILE, FINALIZE or DERIVE
   * @param object null for the whole set
   */
  record Call(String type, @Nullable ObjectId object, int attempt) {}

  /**
   * Says that a call begins. Returns a callback for the call's end, which gets what the call threw,
   * or null.
   */
  Consumer<@Nullable Throwable> begin(InformerId informer, String handler, Call call);
}
