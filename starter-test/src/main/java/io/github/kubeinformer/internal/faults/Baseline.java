package io.github.kubeinformer.internal.faults;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two runs of a test with no fault. What they share is what a run with a fault is held to. */
public final class Baseline {
  /** More than the jitter of two retries can make their delays differ. */
  private static final int LIKE_DELAY = 2;

  private final Recording first;
  private final Recording second;
  private final Set<String> steadyNamespaces;
  private final boolean namespacesVary;
  private final Set<ObjectName> steadyNames;
  private final Set<String> resourcesWhoseNamesVary;

  public Baseline(Recording first, Recording second) {
    this.first = first;
    this.second = second;
    Function<ObjectName, String> namespace = name -> name.withoutTimes().namespace();
    steadyNamespaces = inBoth(namespace);
    namespacesVary = !bothNames().map(namespace).allMatch(steadyNamespaces::contains);
    steadyNames = inBoth(this::inSteadyNamespace);
    resourcesWhoseNamesVary =
        bothNames()
            .filter(name -> !steadyNames.contains(inSteadyNamespace(name)))
            .map(ObjectName::resource)
            .collect(Collectors.toSet());
  }

  /**
   * Returns every fault. Those at writes are ordered by the test's steps, and within one by name,
   * which unlike the order in time is sure to be the same each time.
   */
  public List<Fault> faults() {
    Map<Write, Long> inSecond =
        stored(second).collect(Collectors.groupingBy(this::writeOf, Collectors.counting()));
    Map<Write, Integer> counted = new HashMap<>();
    List<Fault> faults = new ArrayList<>();
    for (Recording.Line line :
        stored(first)
            .sorted(
                Comparator.comparing(Recording.Line::step)
                    .thenComparing(it -> writeOf(it).toString()))
            .toList()) {
      Write write = writeOf(line);
      int earlier = counted.merge(write, 1, Integer::sum) - 1;
      if (earlier < inSecond.getOrDefault(write, 0L)) {
        Stream.of(Fault.Mishap.values())
            .forEach(mishap -> faults.add(new Fault.AtWrite(mishap, write, earlier)));
      }
    }
    first.informers().stream()
        .filter(second.informers()::contains)
        .sorted(Comparator.comparing(Fault::toString))
        .forEach(faults::add);
    faults.add(new Fault.Restart());
    return faults;
  }

  /**
   * Returns at most so many of the faults: all that are not at a write, and then some of each
   * mishap, at writes from the first to the last.
   */
  public List<Fault> spread(int most) {
    List<Fault> all = faults();
    if (all.size() <= most) {
      return all;
    }
    int mishaps = Fault.Mishap.values().length;
    int atWrites = (int) all.stream().filter(Fault.AtWrite.class::isInstance).count();
    int others = Math.min(all.size() - atWrites, Math.max(most - atWrites, (most + 1) / 2));
    int room = most - others;
    return Stream.concat(
            IntStream.range(0, room)
                .map(
                    i ->
                        (int) ((2L * i + 1) * (atWrites / mishaps) / (2L * room)) * mishaps
                            + i % mishaps)
                .sorted()
                .mapToObj(all::get),
            all.subList(all.size() - others, all.size()).stream())
        .toList();
  }

  /** Tells whether a write, which a run is about to make, is the place of a fault. */
  public boolean isPlaceOf(Fault.AtWrite fault, Write write, Recording run) {
    return comparable(write).equals(fault.write())
        && stored(run).map(this::writeOf).filter(fault.write()::equals).count() == fault.earlier();
  }

  /**
   * Tells whether calls have left a timer after a step for which the clean run has none that is
   * about as short, and which therefore is the fault's doing.
   *
   * @param delays the shortest first
   */
  public boolean hasExtraTimer(int step, List<Duration> delays) {
    List<Duration> usual = first.timersAfter(step);
    return IntStream.range(0, delays.size())
        .anyMatch(
            i ->
                i >= usual.size()
                    || usual.get(i).compareTo(delays.get(i).multipliedBy(LIKE_DELAY)) > 0);
  }

  /**
   * Tells whether the writes of a run since its last remark are among those that the clean run
   * makes next, only because time passes.
   */
  public boolean writesTheSameWhenTimePasses(Recording run) {
    OptionalInt next =
        stored(first).mapToInt(Recording.Line::step).filter(step -> step > run.steps()).min();
    return next.isPresent()
        && first.isStepOfTime(next.getAsInt())
        && stored(first)
            .filter(line -> line.step() == next.getAsInt())
            .map(this::writeOf)
            .toList()
            .containsAll(run.storedSinceRemark().stream().map(this::writeOf).toList());
  }

  /** Returns the handlers that fail at the end for more objects than they do with no fault. */
  public Set<String> newlyFailing(Recording run) {
    return run.failing().entrySet().stream()
        .filter(
            now ->
                both()
                    .allMatch(
                        clean -> now.getValue() > clean.failing().getOrDefault(now.getKey(), 0L)))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Returns the name that the object has in every run. */
  ObjectName comparable(ObjectName given) {
    ObjectName name = inSteadyNamespace(given);
    return steadyNames.contains(name) || !resourcesWhoseNamesVary.contains(name.resource())
        ? name
        : name.at(name.namespace(), "*");
  }

  Recording first() {
    return first;
  }

  Recording second() {
    return second;
  }

  Stream<Recording> both() {
    return Stream.of(first, second);
  }

  private Write comparable(Write write) {
    return new Write(write.action(), comparable(write.object()));
  }

  private Write writeOf(Recording.Line line) {
    return comparable(requireNonNull(line.write()));
  }

  private ObjectName inSteadyNamespace(ObjectName given) {
    ObjectName name = given.withoutTimes();
    return namespacesVary && !steadyNamespaces.contains(name.namespace())
        ? name.at("*", name.name())
        : name;
  }

  private Stream<ObjectName> bothNames() {
    return both().flatMap(Recording::names);
  }

  private <V> Set<V> inBoth(Function<ObjectName, V> part) {
    Set<V> inFirst = first.names().map(part).collect(Collectors.toSet());
    return second.names().map(part).filter(inFirst::contains).collect(Collectors.toSet());
  }

  private static Stream<Recording.Line> stored(Recording run) {
    return run.lines().stream().filter(Recording.Line::stored);
  }
}
