package io.github.kubeinformer.autoconfigure.actuate;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.internal.dispatch.HandlerStats;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerFigures;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.subscription.Handler;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Keeps a registry's meters in step with the informers and handlers that exist. */
final class InformerMeters implements MeterBinder {

  private final Engine engine;
  private final Inspection inspection;

  InformerMeters(Engine engine) {
    this.engine = engine;
    this.inspection = new Inspection(engine);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Binding binding = new Binding(registry);
    registry.config().onMeterAdded(binding::noteIfObserved);
    engine.follow(binding::reconcile);
    if (engine.spansClusters()) {
      new Family<>(registry, "informer.", Tags.empty(), engine::clusters)
          .gauge(
              "clusters.refused",
              Tags.empty(),
              null,
              "Secrets that cannot be used as a cluster",
              clusters -> clusters.refusals().size());
    }
  }

  /** Confined to the engine's serial calls of {@link #reconcile}. */
  private final class Binding {

    private final MeterRegistry registry;

    /** By informer's name, and then by the informer or handler that they describe. */
    private final Map<String, Map<Object, List<Meter>>> meters = new HashMap<>();

    /** Those that observations have made, on any thread, by informer's name. */
    private final Map<String, Set<Meter>> observed = new ConcurrentHashMap<>();

    /** Those of the Leases, by what they are for. */
    private final Map<String, List<Meter>> ofLeases = new HashMap<>();

    Binding(MeterRegistry registry) {
      this.registry = registry;
    }

    void noteIfObserved(Meter meter) {
      String informer = meter.getId().getTag("informer");
      if (informer != null && meter.getId().getName().startsWith(CallObservations.NAME)) {
        observed.computeIfAbsent(informer, none -> ConcurrentHashMap.newKeySet()).add(meter);
      }
    }

    void reconcile(String name) {
      Map<Object, Supplier<List<Meter>>> wanted = new HashMap<>();
      Set<Tags> handlerTags = new HashSet<>();
      for (Source<?> source : engine.find(name).stream().flatMap(Source::withMembers).toList()) {
        Tags tags = tags(name, source.id().cluster());
        if (source instanceof CachedInformer<?> informer) {
          wanted.put(informer, () -> of(informer, tags));
        }
        for (Handler handler : source.handlers().list()) {
          Tags its = tags.and("handler", handler.name());
          wanted.put(handler, () -> of(handler, its));
          handlerTags.add(its);
        }
      }
      Map<Object, List<Meter>> own = meters.computeIfAbsent(name, none -> new HashMap<>());
      // Removals come first, because a newcomer may have the name of one that has gone.
      for (Object owner : List.copyOf(own.keySet())) {
        if (!wanted.containsKey(owner)) {
          requireNonNull(own.remove(owner)).forEach(registry::remove);
        }
      }
      wanted.forEach((owner, make) -> own.computeIfAbsent(owner, none -> make.get()));
      Set<Meter> ofCalls = observed.getOrDefault(name, Set.of());
      for (Meter meter : List.copyOf(ofCalls)) {
        Meter.Id id = meter.getId();
        if (!handlerTags.contains(
            tags(name, String.valueOf(id.getTag("cluster")))
                .and("handler", String.valueOf(id.getTag("handler"))))) {
          ofCalls.remove(meter);
          registry.remove(meter);
        }
      }
      if (wanted.isEmpty()) {
        meters.remove(name);
        observed.remove(name);
      }
      reconcileLeadership();
    }

    /** Prometheus needs the same keys on all meters of one name. */
    private Tags tags(String informer, String cluster) {
      return engine.spansClusters()
          ? Tags.of("informer", informer, "cluster", cluster)
          : Tags.of("informer", informer);
    }

    private void reconcileLeadership() {
      keep(
          "leader",
          inspection.lease().map(Inspection.Lease::name),
          family ->
              family.gauge(
                  "leader",
                  Tags.empty(),
                  null,
                  "1 while this replica holds the Lease",
                  now -> now.lease().filter(Inspection.Lease::leading).isPresent() ? 1 : 0));
      keep(
          "shards",
          inspection.shards().map(Inspection.Shards::name),
          family -> {
            family.gauge(
                "shards.owned",
                Tags.empty(),
                null,
                "Shards that this replica has",
                now -> now.shards().map(Inspection.Shards::owned).orElse(0));
            family.gauge(
                "shards.unowned",
                Tags.empty(),
                null,
                "Shards for which this replica knows of no owner",
                now -> now.shards().map(Inspection.Shards::unowned).orElse(0));
          });
    }

    private void keep(String role, Optional<String> lease, Consumer<Family<Inspection>> make) {
      if (lease.isEmpty()) {
        Optional.ofNullable(ofLeases.remove(role))
            .ifPresent(gone -> gone.forEach(registry::remove));
      } else if (!ofLeases.containsKey(role)) {
        Family<Inspection> family =
            new Family<>(registry, "informer.", Tags.of("lease", lease.get()), () -> inspection);
        make.accept(family);
        ofLeases.put(role, family.meters());
      }
    }

    private List<Meter> of(CachedInformer<?> informer, Tags tags) {
      Family<InformerFigures> family =
          new Family<>(registry, "informer.", tags, () -> informer.lifecycle().figures());
      for (InformerState state : InformerState.values()) {
        family.gauge(
            "state",
            Tags.of("state", state.name()),
            null,
            "1 for the informer's state, 0 for the others",
            now -> now.state() == state ? 1 : 0);
      }
      family.gauge("objects", Tags.empty(), null, "Cached objects", InformerFigures::objects);
      family.gauge(
          "stored",
          Tags.empty(),
          "bytes",
          "Compressed size of the cached objects",
          InformerFigures::storedBytes);
      family.gauge(
          "misfits",
          Tags.empty(),
          null,
          "Cached objects found not to fit the Java type",
          InformerFigures::misfits);
      family.age(
          "contact.age", "Time since the server was last heard", InformerFigures::sinceContact);
      family.counter("events", "Changes received from watches", now -> now.traffic().events());
      family.counter("lists", "Whole lists applied", now -> now.traffic().lists());
      family.counter(
          "reconnects", "Watches opened after a break", now -> now.traffic().reconnects());
      family.counter("errors", "Requests that failed", now -> now.traffic().errors());
      return family.meters();
    }

    private List<Meter> of(Handler handler, Tags tags) {
      Family<Handler> family = new Family<>(registry, "informer.handler.", tags, () -> handler);
      family.gauge(
          "backlog",
          Tags.empty(),
          null,
          "Objects with an event that is waiting, running or due for a retry",
          one -> one.status().backlog());
      family.gauge(
          "failing",
          Tags.empty(),
          null,
          "Objects whose last call failed",
          one -> one.status().failing());
      family.age(
          "running.age",
          "Time that the oldest running call has taken",
          one -> one.status().longestRunningCall().orElse(Duration.ZERO));
      family.counter("failures", "Calls that threw", one -> one.stats().failed());
      family.counter("given.up", "Events that were given up", one -> one.stats().givenUp());
      family.counter(
          "merged", "Events that merged with a waiting one", one -> one.stats().merged());
      family.counter(
          "overflows",
          "Times that an every-change backlog reached its limit",
          one -> one.stats().overflows());
      family.counter(
          "slowed", "Runs of objects that keep causing their own", one -> one.stats().slowed());
      family
          .meters()
          .add(
              FunctionTimer.builder(
                      "informer.handler.wait",
                      handler.stats(),
                      HandlerStats::waits,
                      HandlerStats::waitedNanos,
                      TimeUnit.NANOSECONDS)
                  .description("Time that events stood in line")
                  .tags(tags)
                  .register(registry));
      return family.meters();
    }
  }

  /** Meters with one prefix, one set of tags and one source. Micrometer holds a source weakly. */
  private record Family<S>(
      MeterRegistry registry, String prefix, Tags tags, Supplier<S> source, List<Meter> meters) {

    Family(MeterRegistry registry, String prefix, Tags tags, Supplier<S> source) {
      this(registry, prefix, tags, source, new ArrayList<>());
    }

    void gauge(
        String name,
        Tags more,
        @Nullable String unit,
        String description,
        ToDoubleFunction<S> value) {
      meters.add(
          Gauge.builder(prefix + name, () -> value.applyAsDouble(source.get()))
              .description(description)
              .baseUnit(unit)
              .tags(tags.and(more))
              .register(registry));
    }

    void age(String name, String description, Function<S, Duration> value) {
      meters.add(
          TimeGauge.builder(
                  prefix + name, () -> value.apply(source.get()).toMillis(), TimeUnit.MILLISECONDS)
              .description(description)
              .tags(tags)
              .register(registry));
    }

    /** The function holds the source strongly, so it lasts as long as the meter. */
    void counter(String name, String description, ToLongFunction<S> value) {
      meters.add(
          FunctionCounter.builder(
                  prefix + name, source, weak -> (double) value.applyAsLong(source.get()))
              .description(description)
              .tags(tags)
              .register(registry));
    }
  }
}
