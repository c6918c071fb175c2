package io.github.kubeinformer.internal.reconcile.children;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.StatusCause;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Applies a child that has the option {@code RECREATE}, and deletes it if it cannot be changed.
 *
 * @param mark the one that the run is applying
 * @param renamed the marks that this one replaces
 */
record Recreation(RunContext run, Identity us, Provenance child, Mark mark, List<Mark> renamed) {

  /**
   * Returns the changed child, or nothing once the child has gone. Otherwise it throws. Call within
   * {@link Writer#retrying}.
   */
  Optional<JsonNode> applyOrDelete(Desired desired, JsonNode base) {
    Address address = child.address();
    try {
      return Optional.of(run.writer().apply(address, base, desired.json()));
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() != 422) {
        throw refusal;
      }
      // The cache may hold only metadata.
      JsonNode live = run.fetchSameOrEnd(address, base);
      if (isAsLastApplied()) {
        // Admission has added to an immutable field, so the same manifest is refused ever after.
        List<String> fields =
            refusal.getStatus().getDetails().getCauses().stream()
                .map(StatusCause::getField)
                .toList();
        return Optional.of(
            run.writer().apply(address, base, desired.withValuesOf(live, fields).json()));
      }
      DeletionPropagation propagation =
          Replacement.of(address, live, desired.json(), String.valueOf(refusal.getMessage()));
      checkMayDelete(desired);
      run.writer().delete(address, base, propagation);
    }
    if (!run.log().hasRemoved(address)) {
      throw awaitEndOf(run, address);
    }
    return Optional.empty();
  }

  static RuntimeException awaitEndOf(RunContext run, Address child) {
    return run.next().waitInstead(child + " is created again once it has gone.");
  }

  /** Tells whether the manifest, apart from its metadata, is the one that was last applied. */
  private boolean isAsLastApplied() {
    String form = mark.terms().form();
    return !form.isEmpty()
        && Stream.concat(child.markOf(us.applier()).stream(), renamed.stream())
            .anyMatch(last -> last.terms().form().equals(form));
  }

  private void checkMayDelete(Desired desired) {
    Address address = child.address();
    // The server validates an object before it looks whether the name is taken.
    Reply trial =
        run.writer()
            .tryOut(
                address,
                Request.create(address.type().path(address.key().namespace()), desired.json()));
    if (trial.isSuccess()) {
      throw run.next().repeatInstead(address, "has just been deleted");
    } else if (trial.code() != 409) {
      throw run.writer().refusal(address, "recreate", trial);
    } else if (Ownership.of(child.markedWith(mark, renamed), us, OwnerCheck.Stage.LIVING)
        != Ownership.OURS) {
      throw new TerminalReconcileException(
          address
              + " cannot be changed, and is not recreated, since another reconciler or controller"
              + " has a share in it or retains it. Give the child another name. If this application"
              + " or reconciler was renamed, remove the annotation of its old name from the"
              + " child.");
    } else if (!run.mayDelete("Not recreating " + address)) {
      throw run.next()
          .waitInstead(
              run.next()
                  .heldBack()
                  .orElse(
                      address + " is recreated once the cache has the latest state of its owner."));
    }
  }
}
