package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.reconcile.write.Address;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What ties a child to the UID of its owner. */
public enum Tie {
  /** A controller reference, by which Kubernetes deletes the child after its owner. */
  REFERENCE,
  /** A label, for a child that no reference can reach from: in another namespace or cluster. */
  LABEL;

  /** Stored on users' objects, and selected on by users, so it never changes. */
  static final String OWNER_LABEL = "kubeinformer.github.io/owner-uid";

  /** Ties a child's metadata, or refuses a child that cannot be tied in this way. */
  public void put(ObjectNode metadata, Address child, Address owner, String uid) {
    if (this == LABEL) {
      metadata.withObjectProperty("labels").put(OWNER_LABEL, uid);
      return;
    } else if (owner.type().namespaced()
        && !child.key().namespace().equals(owner.key().namespace())) {
      throw new TerminalReconcileException(
          owner
              + " cannot own "
              + child
              + ": Kubernetes honours a namespaced owner only within its namespace. Use applyIn,"
              + " and pruneIn in a finalizer.");
    }
    metadata
        .withArrayProperty("ownerReferences")
        .addObject()
        .put("apiVersion", owner.type().apiVersion())
        .put("kind", owner.type().kind())
        .put("name", owner.key().name())
        .put("uid", uid)
        .put("controller", true)
        .put("blockOwnerDeletion", true);
  }

  /** Returns the UID in a child's label, or nothing. */
  static String labelOf(JsonNode child) {
    return child.at("/metadata/labels").path(OWNER_LABEL).asString("");
  }
}
