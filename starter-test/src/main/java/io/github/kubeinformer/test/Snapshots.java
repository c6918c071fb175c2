package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.faults.Fault;
import io.github.kubeinformer.internal.faults.ObjectName;
import io.github.kubeinformer.internal.faults.Recording;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads what the clusters hold after a step of a fault test. Confined to the test's thread. */
final class Snapshots {
  static final String LEASES = "leases.coordination.k8s.io";

  private final Harness harness;
  private final Recording recording;
  private final Predicate<ObjectName> isApplicationsLease;

  /** By UID and version, since the real server is asked for each object's content. */
  private final Map<String, Optional<Entry>> known = new HashMap<>();

  /** Leases that the application's calls have not written are those of its elections. */
  Snapshots(Harness harness, Recording recording, Predicate<ObjectName> isApplicationsLease) {
    this.harness = harness;
    this.recording = recording;
    this.isApplicationsLease = isApplicationsLease;
  }

  /** Events tell what happened on the way, which a fault is bound to change. */
  static boolean isEvents(String resource) {
    return resource.equals("events") || resource.equals("events.events.k8s.io");
  }

  List<Recording.State> take() {
    List<Recording.State> states = new ArrayList<>();
    harness
        .clusters
        .all()
        .forEach(
            (name, cluster) -> {
              for (Entry listed : cluster.server().objects()) {
                String resource = listed.type().toString();
                ObjectName object =
                    ObjectName.of(
                        name,
                        resource,
                        listed.type().kind(),
                        listed.key().namespace(),
                        listed.json());
                if (!isEvents(resource)
                    && (!resource.equals(LEASES) || isApplicationsLease.test(object))) {
                  known
                      .computeIfAbsent(
                          listed.uid() + " " + listed.metadata("resourceVersion"),
                          none -> cluster.whole(listed))
                      .ifPresent(whole -> states.add(new Recording.State(object, whole.json())));
                }
              }
            });
    return states;
  }

  /**
   * An informer that selects no object of the test has nothing to be late with. It can be slow if
   * it selects several, since it may then have only some of them.
   */
  void noteInformers() {
    Map<Fault.Late, String> firstSelected = new HashMap<>();
    for (Recording.State state : recording.states()) {
      String cluster = state.name().cluster();
      String uid = state.json().at("/metadata/uid").asString("");
      Map<String, String> labels =
          state
              .json()
              .at("/metadata/labels")
              .propertyStream()
              .collect(Collectors.toMap(Map.Entry::getKey, label -> label.getValue().asString("")));
      harness
          .clusters
          .get(cluster)
          .server()
          .catalog()
          .typeOf(state.json().path("apiVersion").asString(""), state.name().kind())
          .flatMap(type -> harness.controls.get().map(it -> it.informersOf(cluster, type, labels)))
          .orElse(List.of())
          .forEach(
              informer -> {
                Fault.Late late = new Fault.Late(informer, cluster, false);
                recording.couldBe(late);
                if (!firstSelected.computeIfAbsent(late, none -> uid).equals(uid)) {
                  recording.couldBe(new Fault.Late(informer, cluster, true));
                }
              });
    }
  }
}
