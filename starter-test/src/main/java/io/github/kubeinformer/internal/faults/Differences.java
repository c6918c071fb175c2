package io.github.kubeinformer.internal.faults;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Says how the objects of a run with a fault differ from those of the clean runs. It shows no value
 * that a Secret has held.
 */
public final class Differences {
  /** A shorter value of a Secret is hidden only where it is a field's whole value. */
  private static final int SHORTEST_HIDDEN_PART = 4;

  /** By how much the length of a made-up value may vary, as that of a number does. */
  private static final int LIKE_LENGTH = 2;

  /** Two shorter values may be equal by chance. */
  private static final int SHORTEST_COPY = 6;

  private final Baseline baseline;
  private final Recording run;
  private final Set<String> secrets;
  private final List<String> found = new ArrayList<>();

  /**
   * The fields that hold a made-up value, with what they hold in this run, by what they hold in the
   * two clean ones.
   */
  private final Map<List<String>, Map<String, List<String>>> madeUp = new LinkedHashMap<>();

  private Differences(Baseline baseline, Recording run) {
    this.baseline = baseline;
    this.run = run;
    this.secrets =
        Stream.concat(baseline.both(), Stream.of(run))
            .flatMap(it -> it.states().stream())
            .filter(state -> state.name().isSecret())
            .flatMap(state -> Fields.valuesOf(state.json()))
            .map(value -> Fields.withoutTimes(value.strip()))
            .filter(value -> !value.isEmpty())
            .collect(Collectors.toSet());
  }

  /**
   * Returns a sentence for each difference.
   *
   * @param finished false if the test has stopped early, so that its last step is compared with the
   *     same step
   */
  public static List<String> of(Baseline baseline, Recording run, boolean finished) {
    Differences differences = new Differences(baseline, run);
    if (run.steps() > 0) {
      differences.compareObjects(finished ? Integer.MAX_VALUE : run.steps() - 1);
    }
    differences.compareCopies();
    differences.compareHistories();
    return differences.found.stream().distinct().toList();
  }

  /** Tells whether a Secret has held a value in any of the runs. */
  public static boolean hasSecrets(Baseline baseline, Recording run) {
    return !new Differences(baseline, run).secrets.isEmpty();
  }

  private void compareObjects(int step) {
    Map<ObjectName, List<JsonNode>> first = objects(baseline.first(), step);
    Map<ObjectName, List<JsonNode>> second = objects(baseline.second(), step);
    Map<ObjectName, List<JsonNode>> actual = objects(run, step);
    for (ObjectName name :
        Stream.concat(first.keySet().stream(), actual.keySet().stream())
            .distinct()
            .sorted(ObjectName.ORDER)
            .toList()) {
      int usual = at(first, name).size();
      int count = at(actual, name).size();
      if (usual != at(second, name).size()) {
        continue;
      }
      if (count == usual) {
        compareFields(
            name,
            Fields.of(name, at(first, name)),
            Fields.of(name, at(second, name)),
            Fields.of(name, at(actual, name)));
      } else if (count + usual == 1) {
        found.add(name + (count == 0 ? " is missing." : " exists, and with no fault it does not."));
      } else {
        found.add(
            "%s exists %s, and %s with no fault.".formatted(name, times(count), times(usual)));
      }
    }
  }

  private void compareFields(
      ObjectName name,
      Map<List<String>, List<String>> first,
      Map<List<String>, List<String>> second,
      Map<List<String>, List<String>> actual) {
    List<List<String>> madeUpKeys =
        Stream.concat(parentsOfOwnKeys(first, second), parentsOfOwnKeys(second, first))
            .distinct()
            .toList();
    for (List<String> path :
        Stream.concat(first.keySet().stream(), actual.keySet().stream())
            .distinct()
            .sorted(Comparator.comparing(Fields::show))
            .toList()) {
      List<String> usual = at(first, path);
      List<String> values = at(actual, path);
      boolean steady = usual.equals(at(second, path));
      if (!steady
          && usual.size() == 1
          && at(second, path).size() == 1
          && values.size() == 1
          && usual.get(0).length() >= SHORTEST_COPY
          && !followsEachChange(path)) {
        madeUp
            .computeIfAbsent(
                List.of(usual.get(0), at(second, path).get(0)), none -> new LinkedHashMap<>())
            .put(Fields.show(path) + " of " + name, values);
      }
      // A value that is made up must still be there.
      boolean differs =
          steady
              ? !values.equals(usual)
              : usual.size() == at(second, path).size() && values.size() != usual.size();
      if (differs
          && !isTimeOfAnError(path, usual, values)
          && madeUpKeys.stream()
              .noneMatch(
                  parent ->
                      isWithin(path, parent) && !isWithinSteadyKey(path, parent, first, second))) {
        describe(name, path, steady, first, actual)
            .forEach(words -> found.add(name + ": " + words));
      }
    }
  }

  /** Words a difference in a list by the items that differ, and leaves the others out. */
  private List<String> describe(
      ObjectName name,
      List<String> path,
      boolean steady,
      Map<List<String>, List<String>> clean,
      Map<List<String>, List<String>> actual) {
    for (int end = 1; end <= path.size(); end++) {
      List<String> item = path.subList(0, end);
      if (Fields.isLabelledItem(path.get(end - 1)) && has(clean, item) != has(actual, item)) {
        return List.of(
            Fields.show(item)
                + (has(clean, item) ? " is missing." : " exists, and with no fault it does not."));
      }
    }
    List<String> usual = at(clean, path);
    List<String> values = at(actual, path);
    if (!steady || !path.contains(Fields.ANY_ITEM)) {
      return List.of(
          "%s is %s, and %s with no fault."
              .formatted(
                  Fields.show(path),
                  show(name, values, "set"),
                  show(name, usual, values.isEmpty() ? "set" : "set otherwise")));
    }
    List<String> sentences = new ArrayList<>();
    for (String value : Stream.concat(usual.stream(), values.stream()).distinct().toList()) {
      int count = Collections.frequency(values, value);
      int usualCount = Collections.frequency(usual, value);
      String form =
          count == 0
              ? "%s lacks %s."
              : usualCount == 0
                  ? "%s has %s, and with no fault it does not."
                  : "%s has %s %s, and %s with no fault.";
      if (count != usualCount) {
        sentences.add(
            form.formatted(
                Fields.show(path),
                show(name, List.of(value), "a hidden value"),
                times(count),
                times(usualCount)));
      }
    }
    return sentences;
  }

  /**
   * A fault may well leave a time, such as that of the last error, where there is usually none. In
   * a spec, such a time has effects: it restarts a workload's pods.
   */
  private static boolean isTimeOfAnError(
      List<String> path, List<String> usual, List<String> values) {
    return usual.isEmpty()
        && values.equals(List.of(Fields.A_TIME))
        && !path.get(0).equals("spec")
        && !path.contains("deletionTimestamp");
  }

  /** Returns the maps and lists in which one run has a key that the other lacks. */
  private static Stream<List<String>> parentsOfOwnKeys(
      Map<List<String>, List<String>> one, Map<List<String>, List<String>> other) {
    return one.keySet().stream()
        .filter(path -> !other.containsKey(path))
        .map(
            path -> {
              int shared = path.size() - 1;
              while (shared > 0 && !has(other, path.subList(0, shared))) {
                shared--;
              }
              return path.subList(0, shared);
            });
  }

  private static boolean isWithinSteadyKey(
      List<String> path,
      List<String> parent,
      Map<List<String>, List<String>> first,
      Map<List<String>, List<String>> second) {
    List<String> key = path.subList(0, Math.min(path.size(), parent.size() + 1));
    return has(first, key) && has(second, key);
  }

  private static boolean has(Map<List<String>, List<String>> fields, List<String> part) {
    return fields.keySet().stream().anyMatch(path -> isWithin(path, part));
  }

  private static boolean isWithin(List<String> path, List<String> part) {
    return path.size() >= part.size() && path.subList(0, part.size()).equals(part);
  }

  /**
   * Fields that share a made-up value in both clean runs, as two copies of a password do, must
   * share one in this run.
   */
  private void compareCopies() {
    madeUp.values().stream()
        .filter(copies -> Set.copyOf(copies.values()).size() > 1)
        .forEach(
            copies ->
                found.add(
                    "These differ, and with no fault they are equal: "
                        + String.join(", ", copies.keySet())
                        + "."));
  }

  private void compareHistories() {
    Map<ObjectName, List<List<Recording.State>>> first = histories(baseline.first());
    Map<ObjectName, List<List<Recording.State>>> second = histories(baseline.second());
    histories(run)
        .forEach(
            (name, lives) -> {
              int usual = Math.max(at(first, name).size(), at(second, name).size());
              long left = at(objects(run, Integer.MAX_VALUE), name).size();
              if (lives.size() <= usual) {
                findRemadeValues(
                    name,
                    values(name, at(first, name)),
                    values(name, at(second, name)),
                    values(name, lives));
              } else if (left < lives.size()) {
                found.add(
                    "%s was created %s and deleted %s. With no fault it is created %s."
                        .formatted(
                            name, times(lives.size()), times(lives.size() - left), times(usual)));
              }
            });
  }

  /** A made-up value cannot be compared, but it must not be made up more often. */
  private void findRemadeValues(
      ObjectName name,
      Map<List<String>, Set<String>> first,
      Map<List<String>, Set<String>> second,
      Map<List<String>, Set<String>> actual) {
    for (List<String> path :
        first.keySet().stream()
            .filter(
                it -> second.containsKey(it) && actual.containsKey(it) && !followsEachChange(it))
            .sorted(Comparator.comparing(Fields::show))
            .toList()) {
      Set<String> one = requireNonNull(first.get(path));
      Set<String> other = requireNonNull(second.get(path));
      List<String> onlyInOne = one.stream().filter(value -> !other.contains(value)).toList();
      long usual =
          Math.max(onlyInOne.size(), other.stream().filter(value -> !one.contains(value)).count());
      // A word such as "pending", which stands in for the value, is told from it by its length.
      long count =
          requireNonNull(actual.get(path)).stream()
              .filter(value -> !(one.contains(value) && other.contains(value)))
              .filter(
                  value ->
                      onlyInOne.stream()
                          .anyMatch(
                              like -> Math.abs(like.length() - value.length()) <= LIKE_LENGTH))
              .count();
      if (count > usual) {
        found.add(
            "%s: %s changed again after it was written. It has had %s, and has %s with no fault."
                .formatted(name, Fields.show(path), Text.count(count, "made-up value"), usual));
      }
    }
  }

  /** These tell of the way to a state, which a fault may well make longer. */
  private static boolean followsEachChange(List<String> path) {
    String field = path.get(path.size() - 1).toLowerCase(Locale.ROOT);
    return path.contains("conditions") || field.endsWith("version") || field.endsWith("message");
  }

  private Map<ObjectName, List<JsonNode>> objects(Recording recording, int step) {
    return (recording.steps() == 0 ? List.<Recording.State>of() : recording.objectsAfter(step))
        .stream()
            .collect(
                Collectors.groupingBy(
                    state -> baseline.comparable(state.name()),
                    Collectors.mapping(Recording.State::json, Collectors.toList())));
  }

  private Map<ObjectName, List<List<Recording.State>>> histories(Recording recording) {
    return recording.histories().stream()
        .collect(
            Collectors.groupingBy(
                states -> baseline.comparable(states.get(0).name()),
                () -> new TreeMap<>(ObjectName.ORDER),
                Collectors.toList()));
  }

  /** Returns all values that each field has had. */
  private static Map<List<String>, Set<String>> values(
      ObjectName name, List<List<Recording.State>> lives) {
    Map<List<String>, Set<String>> values = new HashMap<>();
    Fields.of(name, lives.stream().flatMap(List::stream).map(Recording.State::json).toList())
        .forEach((path, all) -> values.put(path, new HashSet<>(all)));
    return values;
  }

  private String show(ObjectName name, List<String> values, String ifHidden) {
    if (values.isEmpty()) {
      return "not set";
    } else if (name.isSecret() || values.stream().anyMatch(this::holdsASecret)) {
      return ifHidden;
    }
    return values.stream().map(Text::quoted).collect(Collectors.joining(", "));
  }

  private boolean holdsASecret(String value) {
    return secrets.stream()
        .anyMatch(
            secret ->
                value.equals(secret)
                    || (secret.length() >= SHORTEST_HIDDEN_PART && value.contains(secret))
                    || (value.length() >= SHORTEST_HIDDEN_PART && secret.contains(value)));
  }

  private static String times(long count) {
    return count == 1 ? "once" : count + " times";
  }

  private static <K, V> List<V> at(Map<K, List<V>> lists, K key) {
    return lists.getOrDefault(key, List.of());
  }
}
