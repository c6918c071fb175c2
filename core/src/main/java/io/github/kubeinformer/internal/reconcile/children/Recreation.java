package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Deletes a child that cannot be changed, so that it can be created anew. Confined to the run. */
record Recreation(RunContext run, Provenance child, List<Mark> earlierNames) {

  /**
   * Returns once the child has gone, and otherwise throws.
   *
   * @param current the child as the refused apply was based on it
   */
  void makeRoomFor(Desired desired, JsonNode current) {
    Address address = child.address();
    // The server validates an object before it looks whether the name is taken.
    Reply trial =
        run.writer()
            .tryOut(
                address,
                Request.create(
                    address.type().path(address.key().namespace()), trialOf(desired, current)));
    if (trial.isSuccess()) {
      throw run.next().repeatInstead(address.toString(), "has just been deleted");
    } else if (trial.code() != 409) {
      run.writer().accept(address, "recreate", trial);
    } else if (isShared(desired)) {
      throw new TerminalReconcileException(
          address
              + " cannot be changed, and is not recreated, since another reconciler or controller"
              + " has a share in it. Give the child another name. If this application was renamed,"
              + " remove the annotation of its old name from the child.");
    } else if (!run.hasReadAll("Not recreating " + address) || !run.owner().isConfirmed()) {
      throw run.next()
          .waitInstead(
              run.next()
                  .heldBack()
                  .orElse(
                      address + " is recreated once the cache has the latest state of its owner."));
    }
    run.writer().delete(address, current);
    if (!run.writer().hasRemoved(address)) {
      throw awaitItsEnd();
    }
  }

  /** Returns what the dry run is to create. */
  private ObjectNode trialOf(Desired desired, JsonNode current) {
    if (!child.address().type().toString().equals("services")) {
      return desired.json();
    }
    // The cache may hold only the Service's metadata.
    ServiceTrial trial =
        new ServiceTrial(desired.json(), run.writer().fetch(child.address()).orElse(current));
    if (trial.asksForAnotherAddress()) {
      throw new TerminalReconcileException(
          child.address()
              + " is not recreated with another cluster IP, since the server cannot tell"
              + " beforehand whether that address is free. Delete the Service yourself, or leave"
              + " the address to the server.");
    }
    return trial.withoutHeldPorts();
  }

  /**
   * Admission may add to an immutable field at creation, and the same apply is refused ever after.
   * That is so if we ask for what we asked before, and nobody else has changed the child's content.
   */
  boolean isOnlyCompletedByAdmission(Desired unmarked, Reply refusal) {
    String form = unmarked.terms(false).form();
    // The form leaves the metadata out, and so says nothing about a mistake there.
    return !form.isEmpty()
        && refusal.faultyFields().noneMatch(field -> field.startsWith("metadata"))
        && child.ownersMarks().stream().anyMatch(mark -> mark.terms().form().equals(form))
        && run.writer()
            .managedFieldsOf(child.address())
            .valueStream()
            .filter(entry -> !entry.path("manager").asString("").equals(run.applier().manager()))
            .allMatch(
                entry ->
                    Set.of("f:metadata", "f:status")
                        .containsAll(entry.path("fieldsV1").propertyNames()));
  }

  RuntimeException awaitItsEnd() {
    return run.next().waitInstead(child.address() + " is created again once it has gone.");
  }

  private boolean isShared(Desired desired) {
    boolean hasSibling =
        child.ownersMarks().stream()
            .anyMatch(
                mark -> !mark.applier().equals(run.applier()) && !earlierNames.contains(mark));
    return hasSibling || (child.isAnotherControllers() && !desired.has(ApplyOption.ADOPT));
  }
}
