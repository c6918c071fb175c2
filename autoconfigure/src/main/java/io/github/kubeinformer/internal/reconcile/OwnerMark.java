package io.github.kubeinformer.internal.reconcile;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** How a child says which object's it is. */
enum OwnerMark {

  /** A controller reference, by which Kubernetes deletes the child after its owner. */
  REFERENCE {
    @Override
    void put(ObjectNode metadata, Address child, Address owner, String uid) {
      if (owner.type().namespaced() && !child.key().namespace().equals(owner.key().namespace())) {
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

    @Override
    List<StoredObject> find(CachedInformer<?> informer, String uid) {
      return informer.stored().byIndex(Definition.BY_OWNER, uid);
    }
  },

  /** A label, for a child that no reference can reach from: in another namespace or cluster. */
  LABEL {
    @Override
    void put(ObjectNode metadata, Address child, Address owner, String uid) {
      metadata.withObjectProperty("labels").put(KEY, uid);
    }

    @Override
    List<StoredObject> find(CachedInformer<?> informer, String uid) {
      return informer.stored().select(KEY + "=" + uid).toList();
    }
  };

  /** Stored on users' objects, so it never changes. */
  private static final String KEY = "kubeinformer.github.io/owner-uid";

  /** Marks a child's metadata, or refuses a child that this mark cannot tie to its owner. */
  abstract void put(ObjectNode metadata, Address child, Address owner, String uid);

  /** Returns the objects that may have this mark of an owner, which the run then depends on. */
  abstract List<StoredObject> find(CachedInformer<?> informer, String uid);

  /** A reference counts first, since labels get copied from one object to another. */
  static Optional<String> ownerUid(JsonNode child) {
    return Json.controller(child)
        .map(owner -> owner.path("uid"))
        .orElseGet(() -> child.at("/metadata/labels").path(KEY))
        .asStringOpt();
  }

  /** Returns words for the owner of a child that has one. */
  static String describeOwner(JsonNode child) {
    String uid = printable(ownerUid(child).orElseThrow());
    return Json.controller(child)
        .map(
            owner ->
                printable(owner.path("kind").asString(""))
                    + " "
                    + Text.quoted(owner.path("name").asString(""))
                    + " with UID "
                    + uid)
        .orElse("the object with UID " + uid + " that its label " + KEY + " names");
  }
}
