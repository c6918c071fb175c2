package io.github.kubeinformer.autoconfigure.handler;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Registers the methods of one bean with {@link InformerReconciler}, each with its finalizer and
 * its filter.
 */
final class ReconcilerMethods {
  static final String FORMS =
      "Have it take (Site site) or (Site site, Reconciliation run), with your resource's class for"
          + " Site, and return void.";

  private record Finalizer(BeanMethod method, String name, boolean whenUnselected) {}

  private final DeclaredInformers informers;
  private final Attributes attributes;
  private final Map<Class<?>, Finalizer> finalizers = new HashMap<>();
  private final Map<Class<?>, BeanMethod> filters = new HashMap<>();
  private final Set<Class<?>> reconciled = new HashSet<>();

  ReconcilerMethods(DeclaredInformers informers, Attributes attributes) {
    this.informers = informers;
    this.attributes = attributes;
  }

  /** Call for each finalizer before any reconciler is added. */
  void addFinalizer(BeanMethod method, InformerFinalizer finalizer) {
    Class<?> type = typeOf(method);
    if (finalizers.put(
            type,
            new Finalizer(method, attributes.text(finalizer.value()), finalizer.whenUnselected()))
        != null) {
      throw new ConfigurationException(
          "Its bean has another finalizer for " + type.getSimpleName() + ".",
          "Do all the cleaning up in one, or move it to a bean with a reconciler of its own.");
    }
  }

  /** Call for each filter before any reconciler is added. */
  void addFilter(BeanMethod method) {
    Class<?> type = method.parameter().toClass();
    if (!HasMetadata.class.isAssignableFrom(type) || method.result().toClass() != boolean.class) {
      throw new ConfigurationException(
          "It takes " + type.getSimpleName() + " and returns " + method.result() + ".",
          "Have it take the class that its reconciler takes, and return boolean.");
    } else if (filters.put(type, method) != null) {
      throw new ConfigurationException(
          "Its bean has another filter for " + type.getSimpleName() + ".",
          "Test both conditions in one method.");
    }
  }

  void addReconciler(BeanMethod method, InformerReconciler reconciler) {
    Class<?> type = typeOf(method);
    Finalizer finalizer = finalizers.get(type);
    BeanMethod companion = finalizer == null ? filters.get(type) : finalizer.method();
    if (!reconciled.add(type) && companion != null) {
      throw new ConfigurationException(
          "Its bean has another reconciler for "
              + type.getSimpleName()
              + ", so it is not clear which of them "
              + companion.name()
              + " belongs to.",
          "Move one of the reconcilers to another bean.");
    }
    register(
        informers
            .find(reconciler.value(), type, name -> "@InformerReconciler(\"" + name + "\")")
            .whole(),
        options(method.name(), reconciler),
        method,
        filters.get(type),
        finalizer);
  }

  /** Call for each finalizer and each filter after all reconcilers are added. */
  void checkUsed(BeanMethod companion) {
    Class<?> type = companion.parameter().toClass();
    if (!reconciled.contains(type)) {
      throw new ConfigurationException(
          "Its bean has no reconciler for "
              + type.getSimpleName()
              + ", so it would never be called.",
          "Add an @InformerReconciler method that takes the same type to the bean.");
    }
  }

  private static <T extends HasMetadata> void register(
      InformerSlice<T> informer,
      ReconcilerOptions options,
      BeanMethod method,
      @Nullable BeanMethod filter,
      @Nullable Finalizer finalizer) {
    Reconciler<T> reconciler =
        filter == null
            ? calling(method)
            : Reconciler.filtered(
                object -> Boolean.TRUE.equals(filter.call(object)), calling(method));
    if (finalizer == null) {
      informer.reconcile(options, reconciler);
    } else {
      ConfigurationException.at(
          "with its finalizer " + finalizer.method().name(),
          () ->
              informer.reconcile(
                  finalizer.whenUnselected() ? options.cleaningUpWhenUnselected() : options,
                  reconciler,
                  finalizer.name(),
                  calling(finalizer.method())));
    }
  }

  private static <T extends HasMetadata> InformerContext.Declared<T> calling(BeanMethod method) {
    return method.invocable().getParameterCount() == 1
        ? (object, run) -> method.call(object)
        : (object, run) -> method.call(object, run);
  }

  private ReconcilerOptions options(String usualName, InformerReconciler reconciler) {
    String name = attributes.text(reconciler.name());
    ReconcilerOptions options =
        ReconcilerOptions.defaults()
            .named(name.isEmpty() ? usualName : name)
            .withCondition(attributes.text(reconciler.condition()))
            .withConcurrency(attributes.number("concurrency", reconciler.concurrency()))
            .withTimeout(attributes.period("timeout", reconciler.timeout()).orElse(Duration.ZERO));
    options =
        attributes.period("resync", reconciler.resync()).map(options::withResync).orElse(options);
    options = reconciler.skipStatusUpdates() ? options.skippingStatusUpdates() : options;
    options = reconciler.sharded() ? options.sharded() : options;
    return reconciler.leaderOnly() || reconciler.sharded() ? options : options.onEveryReplica();
  }

  private static Class<?> typeOf(BeanMethod method) {
    Class<?>[] parameters = method.invocable().getParameterTypes();
    Class<?> type = method.parameter().toClass();
    boolean takesRun = parameters.length == 2 && parameters[1] == Reconciliation.class;
    if (!HasMetadata.class.isAssignableFrom(type) || !(parameters.length == 1 || takesRun)) {
      throw new ConfigurationException(
          Stream.of(parameters)
              .map(Class::getSimpleName)
              .collect(Collectors.joining(", ", "It takes (", ").")),
          FORMS);
    } else if (method.result().toClass() != void.class) {
      throw new ConfigurationException(
          "It returns " + method.result() + ", which nothing would look at.",
          "Return void. Throw for a retry, and use the Reconciliation for a status or a later"
              + " run.");
    }
    return type;
  }
}
