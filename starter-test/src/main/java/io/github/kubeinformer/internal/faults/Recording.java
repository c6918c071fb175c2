package io.github.kubeinformer.internal.faults;

import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What happened in one run of a test. A step of it is one wait of an {@code EmbeddedCluster}.
 * Thread-safe.
 */
public final class Recording {
  /** One state of one object, whose JSON is never changed. */
  public record State(ObjectName name, JsonNode json) {
    public String uid() {
      return json.at("/metadata/uid").asString("");
    }

    /** Shows no content. */
    @Override
    public String toString() {
      return name.toString();
    }
  }

  /** A write, or with null a remark. The words say what became of the write. */
  record Line(int step, @Nullable Write write, boolean stored, String words) {}

  /**
   * The clusters' objects after a step, and the delays of the timers that calls have left, the
   * shortest first.
   */
  private record Step(List<State> objects, List<Duration> timers) {}

  // Guarded by this.
  private final List<Line> lines = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();
  private final Map<String, List<State>> statesByUid = new LinkedHashMap<>();
  private final Set<Fault.Late> informers = new HashSet<>();
  private final Set<Integer> stepsOfTime = new HashSet<>();
  private Map<String, Long> failing = Map.of();

  public synchronized void wrote(Write write, boolean stored, String words) {
    lines.add(new Line(steps.size(), write, stored, words));
  }

  public synchronized void remark(String words) {
    lines.add(new Line(steps.size(), null, false, words));
  }

  /** Notes a state, and returns what that says of the object, unless it is as it was. */
  public synchronized Optional<String> saw(State state) {
    List<State> earlier = statesByUid.computeIfAbsent(state.uid(), none -> new ArrayList<>());
    if (earlier.isEmpty()) {
      earlier.add(state);
      return Optional.of("is created");
    }
    JsonNode last = earlier.get(earlier.size() - 1).json();
    Set<String> changed = new TreeSet<>();
    collectChanges(last, state.json(), List.of(), changed);
    if (changed.isEmpty()) {
      return Optional.empty();
    }
    earlier.add(state);
    return Optional.of("changes in " + Text.printable(String.join(", ", changed)));
  }

  private static void collectChanges(
      JsonNode before, JsonNode after, List<String> path, Set<String> changed) {
    if (before.equals(after)
        || List.of("apiVersion", "metadata.resourceVersion", "metadata.managedFields")
            .contains(String.join(".", path))) {
      return;
    } else if (!before.isObject() || !after.isObject()) {
      changed.add(Fields.show(path));
      return;
    }
    Stream.concat(before.propertyNames().stream(), after.propertyNames().stream())
        .distinct()
        .forEach(
            key ->
                collectChanges(
                    before.path(key),
                    after.path(key),
                    Stream.concat(path.stream(), Stream.of(key)).toList(),
                    changed));
  }

  /** Returns the last state that was noted of an object. */
  public synchronized Optional<State> last(String uid) {
    return Optional.ofNullable(statesByUid.get(uid)).map(states -> states.get(states.size() - 1));
  }

  public synchronized void endStep(List<State> objects, List<Duration> timers) {
    objects.forEach(this::saw);
    steps.add(new Step(objects, timers));
  }

  /** Says that the step that is under way moves the clock. */
  public synchronized void noteTimePassing() {
    stepsOfTime.add(steps.size());
  }

  synchronized boolean isStepOfTime(int step) {
    return stepsOfTime.contains(step);
  }

  /** Notes an informer that exists in this run. */
  public synchronized void couldBe(Fault.Late late) {
    informers.add(late);
  }

  /** Notes for how many objects each handler is failing at the end. */
  public synchronized void endedWith(Map<String, Long> failingByHandler) {
    failing = failingByHandler;
  }

  /** Tells whether the application has written since the last remark. */
  public synchronized boolean endsWithWrite() {
    return !lines.isEmpty() && lines.get(lines.size() - 1).write() != null;
  }

  /** Returns how many steps have ended. */
  public synchronized int steps() {
    return steps.size();
  }

  /** Tells whether the application has written in the step that is under way. */
  public synchronized boolean hasWrittenInThisStep() {
    return lines.stream().anyMatch(line -> line.stored() && line.step() == steps.size());
  }

  /** Returns each state of each object so far. */
  public synchronized List<State> states() {
    return statesByUid.values().stream().flatMap(List::stream).toList();
  }

  synchronized List<Line> lines() {
    return List.copyOf(lines);
  }

  synchronized List<Line> storedSinceRemark() {
    int from = lines.size();
    while (from > 0 && lines.get(from - 1).write() != null) {
      from--;
    }
    return lines.subList(from, lines.size()).stream().filter(Line::stored).toList();
  }

  /** A step that this run did not have is taken to be its last. */
  synchronized List<State> objectsAfter(int step) {
    return steps.get(Math.min(step, steps.size() - 1)).objects();
  }

  synchronized List<Duration> timersAfter(int step) {
    return steps.get(Math.min(step, steps.size() - 1)).timers();
  }

  /** Returns the states of each object that has existed, the oldest first. */
  synchronized List<List<State>> histories() {
    return statesByUid.values().stream().map(List::copyOf).toList();
  }

  synchronized Stream<ObjectName> names() {
    return Stream.concat(
        histories().stream().map(states -> states.get(0).name()),
        lines().stream().map(Line::write).filter(Objects::nonNull).map(Write::object));
  }

  synchronized Set<Fault.Late> informers() {
    return Set.copyOf(informers);
  }

  synchronized Map<String, Long> failing() {
    return failing;
  }
}
