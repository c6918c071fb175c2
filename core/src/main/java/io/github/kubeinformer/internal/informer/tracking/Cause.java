package io.github.kubeinformer.internal.informer.tracking;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Why a run is due. It holds no object, so it can be kept.
 *
 * @param subject an object's kind, or whatever else it is about
 * @param object null unless it is about an object
 * @param from the object's version before the change; -1 if there is none
 * @param version the object's new one; -1 if there is none
 */
public record Cause(
    String subject, @Nullable ObjectId object, String what, long from, long version) {
  private static final String APPEARED = "appeared";
  private static final String GONE = "went";

  public static Cause of(String kind, String cluster, Change change) {
    ObjectId id = new ObjectId(cluster, change.key());
    StoredObject before = change.before();
    long from = before == null ? -1 : before.version();
    return change.deleted()
        ? new Cause(kind, id, GONE, from, -1)
        : new Cause(
            kind, id, before == null ? APPEARED : "changed", from, change.after().version());
  }

  public static Cause gone(String kind, ObjectId id) {
    return new Cause(kind, id, GONE, -1, -1);
  }

  public static Cause of(String subject, String what) {
    return new Cause(subject, null, what, -1, -1);
  }

  public boolean isAbout(String kind, @Nullable ObjectId id) {
    return subject.equals(kind) && Objects.equals(object, id);
  }

  public boolean isAppearance() {
    return what.equals(APPEARED);
  }

  public boolean isDeletion() {
    return what.equals(GONE);
  }

  /** Returns words such as "Secret shop/tls changed". */
  @Override
  public String toString() {
    return printable(
        subject
            + (object == null ? "" : " " + object.key() + ObjectId.in(object.cluster()))
            + " "
            + what);
  }
}
