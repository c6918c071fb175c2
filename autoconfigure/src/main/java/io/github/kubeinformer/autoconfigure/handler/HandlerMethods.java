package io.github.kubeinformer.autoconfigure.handler;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.util.List;
import java.util.Map;
import org.springframework.core.ResolvableType;

/** Subscribes a method with {@link InformerHandler}, in the form that its parameter asks for. */
final class HandlerMethods {

  private HandlerMethods() {}

  static void register(
      BeanMethod method,
      InformerHandler handler,
      Attributes attributes,
      DeclaredInformers informers) {
    Awaiting awaited = new Awaiting(method);
    Class<?> form = method.parameter().toClass();
    boolean byCluster =
        form == Map.class
            && method.parameter().resolveGeneric(0) == String.class
            && method.parameter().resolveGeneric(1) == List.class;
    boolean wrapped = form == InformerEvent.class || form == List.class || byCluster;
    ResolvableType wrapper = byCluster ? method.parameter().getGeneric(1) : method.parameter();
    Class<?> type = wrapped ? wrapper.getGeneric(0).resolve(HasMetadata.class) : form;
    if (!HasMetadata.class.isAssignableFrom(type)) {
      throw new ConfigurationException(
          "Its parameter is " + method.parameter() + ".",
          "Make it InformerEvent<Pod>, Pod or List<Pod>, with your resource's class for Pod."
              + " For the whole set of a fleet, it is Map<String, List<Pod>>.");
    }
    if (!wrapped && handler.on().length == 0) {
      throw new ConfigurationException(
          "It takes the bare object, so it cannot tell a deletion from an update.",
          "Say which events it wants, as in on = {ADDED, UPDATED}, or take InformerEvent<"
              + type.getSimpleName()
              + ">.");
    }
    SharedInformer<?> informer =
        informers.find(handler.value(), type, name -> "@InformerHandler(\"" + name + "\")");
    HandlerOptions options = options(method.name(), handler, attributes);
    if (byCluster) {
      informer.whole().subscribeAll(options, awaited::call);
    } else if (form == List.class && !informer.isFleet()) {
      informer.members().get(0).subscribeAll(options, awaited::call);
    } else if (form == List.class) {
      throw new ConfigurationException(
          informer + " is in several clusters, which a List cannot tell apart.",
          "Take Map<String, List<" + type.getSimpleName() + ">>, by cluster.");
    } else {
      informer
          .whole()
          .subscribe(options, event -> awaited.call(wrapped ? event : event.resource()));
    }
  }

  private static HandlerOptions options(
      String name, InformerHandler handler, Attributes attributes) {
    HandlerOptions options =
        HandlerOptions.defaults()
            .named(name)
            .on(handler.on())
            .withConcurrency(
                attributes.either(
                    "concurrency", handler.concurrency(), 1, handler.concurrencyString()))
            .withMaxAttempts(
                attributes.either(
                    "maxAttempts", handler.maxAttempts(), 0, handler.maxAttemptsString()));
    options =
        attributes.period("resync", handler.resync()).map(options::withResync).orElse(options);
    options = handler.sharded() ? options.sharded() : options;
    options = handler.everyChange() ? options.everyChange() : options;
    options = handler.skipStatusUpdates() ? options.skippingStatusUpdates() : options;
    return handler.leaderOnly() ? options.leaderOnly() : options;
  }
}
