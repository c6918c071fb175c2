package io.github.kubeinformer.internal.reconcile.children;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an existing object's metadata says about whose it is, as seen by the run of one owner.
 *
 * @param applied its {@link AppliedFields}
 * @param marks those that name an object of its kind, namespace and name
 * @param ownersMarks those of them for this owner, or for a predecessor of its name
 * @param copied it has marks, and all of them name other objects
 */
record Provenance(
    Address address,
    JsonNode object,
    JsonNode applied,
    Address owner,
    String ownerUid,
    List<Mark> marks,
    List<Mark> ownersMarks,
    boolean copied) {

  /** For an object that the server has just given to the run. */
  static Provenance of(RunContext run, Address address, JsonNode reply) {
    return of(run, address, reply, run.log().applied(address));
  }

  static Provenance of(RunContext run, Address address, JsonNode object, JsonNode applied) {
    return of(address, object, applied, run.owner().address(), run.owner().uid());
  }

  static Provenance of(
      Address address, JsonNode object, JsonNode applied, Address owner, String ownerUid) {
    List<Mark> all = Mark.on(object);
    List<Mark> marks =
        all.stream().filter(mark -> mark.child().equals(Mark.nameOf(address))).toList();
    return new Provenance(
        address,
        object,
        applied,
        owner,
        ownerUid,
        marks,
        marks.stream().filter(mark -> mark.isFor(address, owner)).toList(),
        marks.isEmpty() && !all.isEmpty());
  }

  /** Returns this, or the same for a later state that the server has just given to the run. */
  Provenance orLater(RunContext run, JsonNode state) {
    return Json.version(state) == Json.version(object) ? this : of(run, address, state);
  }

  /** Returns what an apply would make of it, with a mark in place of the applier's earlier ones. */
  Provenance markedWith(Mark mark, List<Mark> renamed) {
    ObjectNode managers = applied instanceof ObjectNode known ? known.deepCopy() : Json.object();
    managers.remove(Applier.SHARED_MANAGER);
    renamed.forEach(earlier -> managers.remove(earlier.applier().manager()));
    List<Mark> after =
        Stream.concat(
                marks.stream()
                    .filter(one -> !renamed.contains(one) && !one.applier().equals(mark.applier())),
                Stream.of(mark))
            .toList();
    return new Provenance(
        address,
        object,
        managers,
        owner,
        ownerUid,
        after,
        after.stream().filter(one -> one.isFor(address, owner)).toList(),
        false);
  }

  /** Tells whether it is this owner's, or a predecessor's of its name. */
  boolean isOwners() {
    return otherController().isEmpty()
        && (hasReference() || !ownersMarks().isEmpty() || !unmarkedManagers().isEmpty());
  }

  /** Returns words for what else it belongs to, if it is not this owner's and is somebody's. */
  Optional<String> otherOwner() {
    Optional<String> byReference =
        otherController()
            .map(
                reference ->
                    "%s %s with UID %s"
                        .formatted(
                            printable(reference.path("kind").asString("")),
                            Text.quoted(reference.path("name").asString("")),
                            printable(reference.path("uid").asString(""))));
    Optional<String> byMark =
        marks.stream()
            .filter(mark -> List.of("", address.cluster()).contains(mark.childCluster()))
            .findFirst()
            .map(
                mark ->
                    printable(mark.owner())
                        + ", as its annotation "
                        + mark.applier().annotation()
                        + " says");
    Optional<String> byLabel =
        Optional.of(Tie.labelOf(object))
            .filter(uid -> !uid.isEmpty() && !copied && applied.has(Applier.SHARED_MANAGER))
            .map(
                uid ->
                    "the object with UID "
                        + printable(uid)
                        + ", as its label "
                        + Tie.OWNER_LABEL
                        + " says");
    return byReference.or(() -> byMark).or(() -> byLabel);
  }

  /** Returns how it is tied to this very owner. A predecessor's child or an orphan is not. */
  Optional<Tie> tie() {
    if (hasReference()) {
      return Optional.of(Tie.REFERENCE);
    }
    return Optional.of(Tie.LABEL).filter(label -> Tie.labelOf(object).equals(ownerUid));
  }

  Optional<Mark> markOf(Applier applier) {
    return ownersMarks().stream().filter(mark -> mark.applier().equals(applier)).findFirst();
  }

  boolean isRetainedByAnotherThan(Applier applier) {
    return ownersMarks().stream()
        .anyMatch(mark -> mark.terms().retained() && !mark.applier().equals(applier));
  }

  /** Tells whether some reconciler wants it to outlive its owner. */
  boolean isRetained() {
    return ownersMarks().stream().anyMatch(mark -> mark.terms().retained());
  }

  /**
   * Returns the reconcilers' managers that the server knows to have applied it for this owner, and
   * that have no such mark: the shared manager, or one whose mark was removed.
   */
  Set<String> unmarkedManagers() {
    Set<String> managers =
        new HashSet<>(copied || tie().isEmpty() ? List.of() : applied.propertyNames());
    ownersMarks().forEach(mark -> managers.remove(mark.applier().manager()));
    return managers;
  }

  /** Returns the managers of all reconcilers that have applied it for this owner. */
  Set<String> managers() {
    Set<String> managers = unmarkedManagers();
    ownersMarks().forEach(mark -> managers.add(mark.applier().manager()));
    return managers;
  }

  /** Returns how a manager of {@link #managers} has tied it. */
  Optional<Tie> tieOf(String manager) {
    return ownersMarks().stream()
        .filter(mark -> mark.applier().manager().equals(manager))
        .map(Mark::tie)
        .findFirst()
        .or(() -> tie().filter(any -> unmarkedManagers().contains(manager)));
  }

  /** Tells whether another controller of the owner made it, and no reconciler has adopted it. */
  boolean isAnotherControllers() {
    return hasReference()
        && unmarkedManagers().isEmpty()
        && ownersMarks().stream().allMatch(mark -> mark.terms().guest());
  }

  private boolean hasReference() {
    return object.at("/metadata/ownerReferences").valueStream().anyMatch(this::isOwner);
  }

  private Optional<JsonNode> otherController() {
    return Json.controller(object).filter(reference -> !isOwner(reference));
  }

  private boolean isOwner(JsonNode reference) {
    return reference.path("uid").asString("").equals(ownerUid);
  }
}
