package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.Filtered;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import io.github.kubeinformer.internal.reconcile.children.Application;
import io.github.kubeinformer.internal.reconcile.report.Conditions;
import io.github.kubeinformer.internal.reconcile.report.EventRecorder;
import io.github.kubeinformer.internal.reconcile.report.StatusClass;
import io.github.kubeinformer.internal.reconcile.report.StatusSubresources;
import io.github.kubeinformer.internal.reconcile.write.OpenInformers;
import io.github.kubeinformer.internal.reconcile.write.Rights;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Wait;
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
  private final Threads threads;
  private final EventRecorder events;
  private final OpenInformers informers;
  private final StatusSubresources subresources;
  private final Clusters clusters;

  public Reconcilers(
      Application application,
      ReadTracking reads,
      Function<String, List<CachedInformer<?>>> informers,
      Clusters clusters,
      Threads threads) {
    this.threads = threads;
    this.events = new EventRecorder(threads);
    this.subresources = new StatusSubresources(threads.timer());
    this.clusters = clusters;
    this.application = application;
    this.reads = reads;
    this.informers = new OpenInformers(informers, clusters, reads);
  }

  /** Says that there is another informer, which may be the one that a child lacks. */
  public void noteOpened() {
    informers.noteOpened();
  }

  @Override
  public <T extends HasMetadata> HandlerPlan plan(
      InformerSlice<T> informer,
      ReconcilerSettings options,
      Reconciler<T> given,
      InformerContext.@Nullable Finalizer<T> finalizer) {
    Reconciler<T> reconciler =
        given instanceof Filtered<T> filtered ? filtered.reconciler() : given;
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
            given instanceof Filtered<T> filtered ? filtered.filter() : null,
            finalizer,
            reads,
            informers,
            new Rights(),
            events,
            subresources,
            options.condition().isEmpty() ? null : conditionsOf(informer, options.condition())));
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
    return running(informer.slice().overlappingHandlers()).values().stream()
            .filter(delivery -> delivery.request(new ObjectId(informer.cluster().name(), key)))
            .count()
        > 0;
  }

  /** Returns the deliveries of those handlers that are reconcilers and run on this replica. */
  public static Map<Handler, ReconcileDelivery<?>> running(List<Handler> handlers) {
    Map<Handler, ReconcileDelivery<?>> running = new LinkedHashMap<>();
    for (Handler handler : handlers) {
      if (handler.delivery().orElse(null) instanceof ReconcileDelivery<?> delivery) {
        running.put(handler, delivery);
      }
    }
    return running;
  }

  /** Returns what each of an informer's reconcilers on this replica knows of an object. */
  public static Map<Handler, Explanation> explain(SharedInformer<?> informer, ObjectId object) {
    boolean cached =
        informer
            .member(object.cluster())
            .flatMap(member -> member.cache().find(object.key()))
            .isPresent();
    Map<Handler, Explanation> all = new LinkedHashMap<>();
    for (Handler handler : informer.handlers().calledFor(object.cluster())) {
      Optional<Explanation> known =
          handler.delivery().orElse(null) instanceof ReconcileDelivery<?> delivery
              ? delivery.explain(object)
              : Optional.empty();
      known
          .or(
              () ->
                  handler
                      .catchingUp()
                      .map(Wait::words)
                      .filter(why -> cached && handler.plan().isReconciler())
                      .map(
                          why ->
                              new Explanation(
                                  Optional.empty(),
                                  Optional.empty(),
                                  List.of(),
                                  "nothing yet. " + why)))
          .ifPresent(explanation -> all.put(handler, explanation));
    }
    return all;
  }

  /** Returns what an informer's reconcilers are known to need, beyond listing and watching. */
  public static Stream<Rights.Right> rightsOf(CachedInformer<?> informer) {
    return plans(informer.slice()).flatMap(plan -> plan.rights().list().stream());
  }

  public static boolean hasAny(CachedInformer<?> informer) {
    return plans(informer.slice()).findAny().isPresent();
  }

  private static Stream<ReconcilerPlan<?>> plans(InformerSlice<?> informer) {
    return informer.overlappingHandlers().stream()
        .map(handler -> handler.plan().factory())
        .filter(ReconcilerPlan.class::isInstance)
        .map(factory -> (ReconcilerPlan<?>) factory);
  }

  private static void checkFinalizer(InformerSlice<?> informer, String name) {
    if (!name.contains("/") || !LabelSelector.isKey(name)) {
      throw new ConfigurationException(
          Text.quoted(name) + " is not a finalizer's name.",
          "Write a domain of yours, a slash and a short name, such as acme.com/clean-up.");
    } else if (informer.definition().filter().content().isMetadataOnly()) {
      throw new ConfigurationException(
          informer + " keeps only metadata, and a finalizer is written back to its objects.",
          "Remove metadata-only from the informer.");
    } else if (plans(informer)
        .anyMatch(plan -> plan.finalizer() != null && plan.finalizer().name().equals(name))) {
      throw new ConfigurationException(
          "Another reconciler of this informer has the finalizer "
              + Text.quoted(name)
              + ", and either would remove it before the other has cleaned up.",
          "Give each its own.");
    }
  }

  private Conditions conditionsOf(InformerSlice<?> informer, String type) {
    Class<?> model = informer.definition().type();
    if (!LabelSelector.isKey(type)) {
      throw new ConfigurationException(
          Text.quoted(type) + " is not the type of a condition.", "Write one word, such as Ready.");
    } else if (informer.definition().filter().content().isMetadataOnly()) {
      throw new ConfigurationException(
          informer + " keeps only metadata, and a condition is part of the status.",
          "Remove metadata-only from the informer.");
    } else if (plans(informer).anyMatch(plan -> plan.options().condition().equals(type))) {
      throw new ConfigurationException(
          "Another reconciler of this informer keeps the condition "
              + Text.quoted(type)
              + ", and each would undo the other's.",
          "Give each its own.");
    }
    // In a built-in kind, that field belongs to Kubernetes' own controller.
    boolean isCustom = !BuiltIns.hasGroup(informer.definition().resource().name().group());
    Conditions conditions =
        new Conditions(
            type,
            isCustom && StatusClass.declares(model, "observedGeneration"),
            threads.handlerTimer());
    StatusClass.check(model, conditions, clusters.own().binding());
    return conditions;
  }
}
