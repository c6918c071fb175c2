package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.support.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The handlers that a replica calls only while it holds a Lease. The replica writes them on its
 * Leases, so that other replicas can tell whether it has the same handlers in the same roles. This
 * is a stored format.
 */
public record Workload(Set<Task> leaderOnly, Set<Task> sharded) {
  public static final Workload NONE = new Workload(Set.of(), Set.of());

  private static final String ANNOTATION = "kubeinformer.github.io/work";

  /** Keeps a Lease small, even where each tenant has an informer of its own. */
  private static final int MOST_TASKS = 100;

  /**
   * One handler or reconciler.
   *
   * @param resource its informer's plural and group
   * @param coverage a hash of that informer's clusters, namespaces and selectors
   */
  public record Task(String resource, String coverage, String handler) {
    private static Optional<Task> parse(String text) {
      String[] parts = text.split(" ", 3);
      return parts.length == 3
          ? Optional.of(new Task(parts[0], parts[1], parts[2]))
          : Optional.empty();
    }

    private boolean isSameHandler(Task other) {
      return resource.equals(other.resource) && handler.equals(other.handler);
    }

    @Override
    public String toString() {
      return resource + " " + coverage + " " + handler;
    }
  }

  public Workload {
    leaderOnly = first(leaderOnly);
    sharded = first(sharded);
  }

  private static Set<Task> first(Set<Task> tasks) {
    return tasks.stream()
        .sorted(Comparator.comparing(Task::toString))
        .limit(MOST_TASKS)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /**
   * Reads the workload from a Lease. Returns nothing if the holder's release writes no workload,
   * even if an earlier holder's annotation is still there.
   */
  static Optional<Workload> of(JsonNode lease) {
    JsonNode work = parse(lease.at("/metadata/annotations").path(ANNOTATION).stringValue(""));
    return work.has("holder") && work.path("holder").equals(lease.at("/spec/holderIdentity"))
        ? Optional.of(new Workload(tasks(work.path("leaderOnly")), tasks(work.path("sharded"))))
        : Optional.empty();
  }

  private static JsonNode parse(String text) {
    try {
      return JsonMapper.shared().readTree(text);
    } catch (JacksonException edited) {
      return MissingNode.getInstance();
    }
  }

  private static Set<Task> tasks(JsonNode texts) {
    return texts
        .valueStream()
        .flatMap(text -> Task.parse(text.stringValue("")).stream())
        .collect(Collectors.toSet());
  }

  void writeTo(ObjectNode metadata, String holder) {
    ObjectNode work = JsonMapper.shared().createObjectNode().put("holder", holder);
    leaderOnly.stream().map(Task::toString).forEach(work.putArray("leaderOnly")::add);
    sharded.stream().map(Task::toString).forEach(work.putArray("sharded")::add);
    metadata.withObjectProperty("annotations").put(ANNOTATION, work.toString());
  }

  /**
   * Tells whether a leader with this workload and a shard's owner with the other may do the same
   * work. A method may be renamed when it changes from leader-only to sharded. So they clash if,
   * for one resource, this workload has a leader-only handler that the other lacks, and the other
   * has a sharded handler that this one lacks.
   */
  boolean clashesWithShardsOf(Workload other) {
    return !Collections.disjoint(
        resourcesOnlyIn(leaderOnly, other.leaderOnly), resourcesOnlyIn(other.sharded, sharded));
  }

  private static List<String> resourcesOnlyIn(Set<Task> these, Set<Task> others) {
    return these.stream()
        .filter(task -> others.stream().noneMatch(task::isSameHandler))
        .map(Task::resource)
        .toList();
  }

  /**
   * Says which of this work is left undone while a replica with the other workload has the role.
   */
  Optional<String> undoneBy(Workload other, Role role, String lease) {
    Set<Task> theirs = other.in(role);
    return in(role).stream()
        .filter(task -> !theirs.contains(task))
        .findFirst()
        .map(
            task ->
                "A replica that watches other things, or has other handlers, %s %s, so %s misses %s that this one watches. Unless a rolling update is under way, give each deployment its own informers.leader-election.lease."
                    .formatted(
                        role == Role.LEADER ? "holds Lease" : "has shards of",
                        Text.quoted(lease),
                        Text.quoted(task.handler()),
                        Text.printable(task.resource())));
  }

  private Set<Task> in(Role role) {
    return role == Role.LEADER ? leaderOnly : sharded;
  }
}
