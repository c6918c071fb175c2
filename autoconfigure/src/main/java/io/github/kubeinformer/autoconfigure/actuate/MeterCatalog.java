package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerFigures;
import io.github.kubeinformer.internal.support.Wait;
import io.github.kubeinformer.internal.watch.Clusters;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Defines the meters of informers, handlers, Leases and clusters. Each method registers its meters,
 * and returns them so that they can be removed.
 */
record MeterCatalog(MeterRegistry registry) {

  List<Meter> ofInformer(CachedInformer<?> informer, Tags tags) {
    Family<InformerFigures> family = new Family<>("informer.", tags, informer.lifecycle()::figures);
    for (InformerState state : InformerState.values()) {
      family.add(
          family
              .gaugeBuilder("state", now -> now.state() == state ? 1 : 0)
              .description("1 for the informer's state, 0 for the others")
              .tag("state", state.name()));
    }
    family.gauge("objects", "Cached objects", InformerFigures::objects);
    family.add(
        family
            .gaugeBuilder("stored", InformerFigures::storedBytes)
            .description("Compressed size of the cached objects")
            .baseUnit("bytes"));
    family.add(
        Gauge.builder("informer.misfits", () -> informer.lifecycle().misfitKeys().size())
            .description("Cached objects found not to fit the Java type")
            .tags(tags));
    family.add(
        Gauge.builder("informer.projection.failures", informer.lifecycle()::countProjectionFailures)
            .description("Cached objects on which a view's projection or an index function threw")
            .tags(tags));
    family.age(
        "contact.age", "Time since the server was last heard", InformerFigures::sinceContact);
    family.counter("events", "Changes received from watches", now -> now.traffic().events());
    family.counter("lists", "Whole lists applied", now -> now.traffic().lists());
    family.counter("reconnects", "Watches opened after a break", now -> now.traffic().reconnects());
    family.counter("errors", "Requests that failed", now -> now.traffic().errors());
    return family.meters;
  }

  List<Meter> ofHandler(Handler handler, Tags tags) {
    Family<Handler> family = new Family<>("informer.handler.", tags, () -> handler);
    family.gauge(
        "backlog",
        "Objects with an event that is waiting, running or due for a retry",
        one -> one.status().backlog());
    family.gauge("failing", "Objects whose last call failed", one -> one.status().failing());
    family.age(
        "running.age",
        "Time that the oldest running call has taken",
        one -> one.status().longestRunningCall().orElse(Duration.ZERO));
    for (Wait.For what : Wait.For.values()) {
      family.age(
          "held.back.age",
          "Time for which the oldest work that is held back has waited",
          one -> one.longestWait(what),
          "for",
          what.name());
    }
    family.counter("failures", "Calls that threw", one -> one.stats().failed());
    family.counter("given.up", "Events that were given up", one -> one.stats().givenUp());
    family.counter("merged", "Events that merged with a waiting one", one -> one.stats().merged());
    if (handler.plan().options().isEveryChange()) {
      family.counter(
          "overflows",
          "Times that an every-change backlog reached its limit",
          one -> one.stats().overflows());
    }
    if (handler.plan().isReconciler()) {
      family.counter(
          "slowed", "Runs of objects that keep causing their own", one -> one.stats().slowed());
    }
    family.meters.add(
        FunctionTimer.builder(
                "informer.handler.wait",
                handler.stats(),
                HandlerStats::waits,
                HandlerStats::waitedNanos,
                TimeUnit.NANOSECONDS)
            .description("Time that events stood in line")
            .tags(tags)
            .register(registry));
    return family.meters;
  }

  List<Meter> ofLeader(String lease, Inspection inspection) {
    Family<Optional<Inspection.Lease>> family =
        new Family<>("informer.", Tags.of("lease", lease), inspection::lease);
    family.gauge(
        "leader",
        "1 while this replica holds the Lease",
        now -> now.filter(Inspection.Lease::leading).isPresent() ? 1 : 0);
    return family.meters;
  }

  List<Meter> ofShards(String lease, Inspection inspection) {
    Family<Optional<Inspection.Shards>> family =
        new Family<>("informer.shards.", Tags.of("lease", lease), inspection::shards);
    family.gauge(
        "owned",
        "Shards that this replica has",
        now -> now.map(Inspection.Shards::owned).orElse(0));
    family.gauge(
        "unowned",
        "Shards for which this replica knows of no owner",
        now -> now.map(Inspection.Shards::unowned).orElse(0));
    return family.meters;
  }

  List<Meter> ofClusters(Clusters clusters) {
    Family<Map<String, String>> family =
        new Family<>("informer.clusters.", Tags.empty(), clusters::refusals);
    family.gauge("refused", "Secrets that cannot be used as a cluster", Map::size);
    return family.meters;
  }

  /**
   * Meters with one prefix, one set of tags and one source. Micrometer holds a source weakly, so
   * each meter's function holds it too.
   */
  private final class Family<S> {
    private final String prefix;
    private final Tags tags;
    private final Supplier<S> source;
    private final List<Meter> meters = new ArrayList<>();

    Family(String prefix, Tags tags, Supplier<S> source) {
      this.prefix = prefix;
      this.tags = tags;
      this.source = source;
    }

    Gauge.Builder<?> gaugeBuilder(String name, ToDoubleFunction<S> value) {
      return Gauge.builder(prefix + name, () -> value.applyAsDouble(source.get())).tags(tags);
    }

    void add(Gauge.Builder<?> gauge) {
      meters.add(gauge.register(registry));
    }

    void gauge(String name, String description, ToDoubleFunction<S> value) {
      add(gaugeBuilder(name, value).description(description));
    }

    void age(String name, String description, Function<S, Duration> value, String... moreTags) {
      meters.add(
          TimeGauge.builder(
                  prefix + name, () -> value.apply(source.get()).toMillis(), TimeUnit.MILLISECONDS)
              .description(description)
              .tags(tags.and(moreTags))
              .register(registry));
    }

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
