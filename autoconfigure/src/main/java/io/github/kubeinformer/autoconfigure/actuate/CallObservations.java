package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.delivery.CallObserver;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes each call of a handler an {@link Observation}, which times and traces it. */
record CallObservations(ObservationRegistry registry, boolean namesClusters)
    implements CallObserver {

  static final String NAME = "informer.handler.calls";

  @Override
  public Consumer<@Nullable Throwable> begin(InformerId informer, String handler, Call call) {
    Observation observation =
        Observation.createNotStarted(NAME, registry)
            .contextualName(handler)
            .lowCardinalityKeyValue("informer", informer.name())
            .lowCardinalityKeyValue("handler", handler)
            .lowCardinalityKeyValue("type", call.type());
    if (namesClusters) {
      // Tag the handler's cluster. With the object's, a removed cluster's deletions would leave
      // meters behind.
      observation.lowCardinalityKeyValue(InformerMeters.CLUSTER, informer.cluster());
    }
    if (namesClusters && call.object() != null) {
      observation.highCardinalityKeyValue("key.cluster", call.object().cluster());
    }
    if (call.object() != null) {
      observation
          .highCardinalityKeyValue("key", call.object().key().toString())
          .highCardinalityKeyValue("attempt", Integer.toString(call.attempt()));
    }
    Observation.Scope scope = observation.start().openScope();
    return failure -> {
      if (failure != null) {
        observation.error(failure);
      }
      scope.close();
      observation.stop();
    };
  }
}
