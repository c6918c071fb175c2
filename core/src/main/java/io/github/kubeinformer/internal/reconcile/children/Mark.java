package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The annotation in which one reconciler says that it has applied a child. This is a stored format.
 *
 * <p>It has no UID, so it survives a restore. It names the child itself, so it means nothing on a
 * copy under another name.
 *
 * @param child as {@link #nameOf} gives it, like the owner
 * @param childCluster empty, like the owner's, if the two are in one cluster
 * @param lease empty unless it differs from the application's name
 * @param finalizer the reconciler's finalizer on the owner, if the child is tied by a label
 * @param annotated the reconciler is an annotated method, and not registered from code
 */
record Mark(
    String child,
    String childCluster,
    String owner,
    String ownerCluster,
    Tie tie,
    Applier applier,
    String lease,
    String finalizer,
    boolean annotated,
    Terms terms) {

  /**
   * How the reconciler has applied the child.
   *
   * @param guest another controller of the owner made the child, so it is never deleted
   * @param retained it is meant to outlive its owner
   * @param once its content must never change
   * @param form a digest of what was applied, for a child that may be recreated; otherwise empty
   */
  record Terms(boolean guest, boolean retained, boolean once, String form) {}

  /** Finds an owner's children by its {@link #nameOf name}, and those without a mark by its UID. */
  static final Selection.Indexer BY_OWNER =
      new Selection.Indexer(Definition.BY_OWNER, Mark::ownersOf);

  /** Returns text such as "Deployment.apps shop/web". */
  static String nameOf(Address object) {
    return nameOf(object.type().group(), object.type().kind(), object.key());
  }

  private static String nameOf(String group, String kind, ResourceKey key) {
    return kind + (group.isEmpty() ? "" : "." + group) + " " + key;
  }

  /** Returns what a mark says of an object's cluster, given that of the other object in it. */
  static String clusterOf(Address object, Address other) {
    return object.cluster().equals(other.cluster()) ? "" : object.cluster();
  }

  /** Returns those that can be read, whichever child they name. */
  static List<Mark> on(JsonNode object) {
    return object
        .at("/metadata/annotations")
        .propertyStream()
        .flatMap(
            annotation -> parse(annotation.getKey(), annotation.getValue().asString("")).stream())
        .toList();
  }

  private static Optional<Mark> parse(String key, String text) {
    if (!key.startsWith(Applier.ANNOTATION_PREFIX)) {
      return Optional.empty();
    }
    JsonNode json;
    try {
      json = JsonMapper.shared().readTree(text);
    } catch (JacksonException edited) {
      return Optional.empty();
    }
    UnaryOperator<String> field = name -> json.path(name).asString("");
    Mark mark =
        new Mark(
            field.apply("child"),
            field.apply("childCluster"),
            field.apply("owner"),
            field.apply("ownerCluster"),
            field.apply("tie").equals("label") ? Tie.LABEL : Tie.REFERENCE,
            Applier.of(field.apply("application"), field.apply("reconciler")),
            field.apply("lease"),
            field.apply("finalizer"),
            // Format 3 gives an annotated reconciler a list of the others instead.
            json.path("annotated").asBoolean(false) || json.has("peers"),
            new Terms(
                json.path("guest").asBoolean(false),
                json.path("retained").asBoolean(false),
                json.path("once").asBoolean(false),
                field.apply("form")));
    return Optional.of(mark).filter(read -> read.applier().annotation().equals(key));
  }

  /** Tells whether this mark on a child names the owner, or a predecessor of its name. */
  boolean isFor(Address ofChild, Address ofOwner) {
    return owner.equals(nameOf(ofOwner))
        && childCluster.equals(clusterOf(ofChild, ofOwner))
        && ownerCluster.equals(clusterOf(ofOwner, ofChild));
  }

  /** Returns the annotation's value, which leaves out what is empty or usual. */
  String text() {
    return Json.object()
        .put("child", child)
        .put("childCluster", childCluster)
        .put("owner", owner)
        .put("ownerCluster", ownerCluster)
        .put("tie", tie == Tie.LABEL ? "label" : "")
        .put("application", applier.application())
        .put("lease", lease)
        .put("finalizer", finalizer)
        .put("reconciler", applier.name())
        .put("annotated", annotated)
        .put("form", terms.form())
        .put("guest", terms.guest())
        .put("retained", terms.retained())
        .put("once", terms.once())
        .removeIf(value -> value.isBoolean() ? !value.asBoolean() : value.asString().isEmpty())
        .toString();
  }

  /** Tells whether an annotation's value says just this, in whichever format. */
  boolean isStoredAs(String text) {
    return parse(applier.annotation(), text).filter(this::equals).isPresent();
  }

  private static Collection<String> ownersOf(StoredObject object) {
    Set<String> owners = new HashSet<>(2);
    FieldPath.annotations(object)
        .forEach((key, text) -> parse(key, text).ifPresent(mark -> owners.add(mark.owner())));
    if (owners.isEmpty() && !object.applied().isEmpty()) {
      JsonNode child = object.tree();
      Optional.of(Tie.labelOf(child)).filter(uid -> !uid.isEmpty()).ifPresent(owners::add);
      Json.controller(child)
          .ifPresent(
              reference -> {
                String group = Json.groupOf(reference.path("apiVersion").asString(""));
                String kind = reference.path("kind").asString("");
                String name = reference.path("name").asString("");
                // A reference does not say whether the owner has a namespace.
                owners.add(nameOf(group, kind, new ResourceKey(object.key().namespace(), name)));
                owners.add(nameOf(group, kind, new ResourceKey("", name)));
              });
    }
    return owners;
  }
}
