package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes an application's reconcilers, and finds the ones that are running. Thread-safe. */
public final class Reconcilers implements InformerContext.Reconciling {
  private final Application application;
  private final ReadTracking reads;
  private final AllInformers informers;

  public Reconcilers(
      Application application,
      ReadTracking reads,
      Function<String, List<CachedInformer<?>>> informers,
      Clusters clusters) {
    this.application = application;
    this.reads = reads;
    this.informers = new AllInformers(informers, clusters, reads);
  }

  /** Says that there is another informer, which may be the one that a child lacks. */
  public void noteOpened() {
    informers.noteOpened();
  }

  @Override
  public <T extends HasMetadata> HandlerPlan plan(
      Source<T> informer,
      ReconcilerSettings options,
      Reconciler<T> reconciler,
      InformerContext.@Nullable Finalizer<T> finalizer) {
    if (finalizer != null) {
      checkFinalizer(informer, finalizer.name());
    } else if (options.cleansUpWhenUnselected()) {
      throw new ConfigurationException(
          "It is to clean up objects that leave the selectors, but has no finalizer.",
          "Pass a finalizer's name and its clean-up too.");
    }
    HandlerSettings queue = options.handler();
    return new HandlerPlan(
        queue,
        false,
        queue.resync().orElse(informer.definition().resync()),
        new ReconcilerPlan<>(
            applicationOf(queue, reconciler),
            informer,
            options,
            reconciler,
            finalizer,
            reads,
            informers,
            new Rights()));
  }

  /** With no name for either, only its class tells a reconciler from another application's. */
  private Application applicationOf(HandlerSettings options, Reconciler<?> reconciler) {
    boolean nameless =
        application.name().isEmpty()
            && options.name().equals(ReconcilerSettings.DEFAULTS.handler().name());
    return nameless
        ? new Application(reconciler.getClass().getNestHost().getName(), "")
        : application;
  }

  @Override
  public boolean request(CachedInformer<?> informer, ResourceKey key) {
    return informer
            .withFleet()
            .flatMap(source -> running(source).values().stream())
            .filter(delivery -> delivery.request(new ObjectId(informer.cluster().name(), key)))
            .count()
        > 0;
  }

  /** Returns the reconcilers that this replica runs on an informer, by name. */
  public static Map<String, ReconcileDelivery<?>> running(Source<?> informer) {
    Map<String, ReconcileDelivery<?>> running = new LinkedHashMap<>();
    for (Handler handler : informer.handlers().list()) {
      if (handler.delivery().orElse(null) instanceof ReconcileDelivery<?> delivery) {
        running.put(handler.name(), delivery);
      }
    }
    return running;
  }

  /** Returns what each of an informer's reconcilers on this replica knows of an object, by name. */
  public static Map<String, Explanation> explain(Source<?> informer, ObjectId object) {
    boolean cached =
        informer
            .member(object.cluster())
            .flatMap(member -> member.stored().peek(object.key()))
            .isPresent();
    Map<String, Explanation> all = new LinkedHashMap<>();
    for (Handler handler : informer.handlers().list()) {
      Optional<Explanation> known =
          handler.delivery().orElse(null) instanceof ReconcileDelivery<?> delivery
              ? delivery.explain(object)
              : Optional.empty();
      known
          .or(
              () ->
                  handler
                      .catchingUp()
                      .filter(why -> cached && handler.plan().isReconciler())
                      .map(
                          why ->
                              new Explanation(
                                  Optional.empty(),
                                  Optional.empty(),
                                  List.of(),
                                  "nothing yet. " + why)))
          .ifPresent(explanation -> all.put(handler.name(), explanation));
    }
    return all;
  }

  /** Returns what an informer's reconcilers are known to need, beyond listing and watching. */
  public static Stream<Rights.Right> rightsOf(CachedInformer<?> informer) {
    return informer
        .withFleet()
        .flatMap(Reconcilers::plans)
        .flatMap(plan -> plan.rights().list().stream());
  }

  public static boolean hasAny(CachedInformer<?> informer) {
    return informer.withFleet().flatMap(Reconcilers::plans).findAny().isPresent();
  }

  private static Stream<ReconcilerPlan<?>> plans(Source<?> informer) {
    return informer.handlers().list().stream()
        .map(handler -> handler.plan().factory())
        .filter(ReconcilerPlan.class::isInstance)
        .map(factory -> (ReconcilerPlan<?>) factory);
  }

  private static void checkFinalizer(Source<?> informer, String name) {
    if (!name.contains("/") || !LabelSelector.isKey(name)) {
      throw new ConfigurationException(
          Text.quoted(name) + " is not a finalizer's name.",
          "Write a domain of yours, a slash and a short name, such as acme.com/clean-up.");
    } else if (informer.definition().filter().content().isMetadataOnly()) {
      throw new ConfigurationException(
          informer + " keeps only metadata, and a finalizer is written back to its objects.",
          "Remove metadata-only from the informer.");
    } else if (Stream.concat(informer.withFleet(), informer.members().stream())
        .flatMap(Reconcilers::plans)
        .anyMatch(plan -> plan.finalizer() != null && plan.finalizer().name().equals(name))) {
      throw new ConfigurationException(
          "Another reconciler of this informer has the finalizer "
              + Text.quoted(name)
              + ", and either would remove it before the other has cleaned up.",
          "Give each its own.");
    }
  }
}
