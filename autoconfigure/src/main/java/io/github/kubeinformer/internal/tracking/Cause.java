package io.github.kubeinformer.internal.tracking;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.Change;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Why a run is due. It holds no object, so it can be kept.
 *
 * @param subject an object's kind, or whatever else it is about
 * @param key null unless it is about an object
 * @param version the object's new one; -1 if there is none
 */
public record Cause(String subject, @Nullable ResourceKey key, String what, long version) {
  private static final String GONE = "went";

  public static Cause of(String kind, Change change) {
    return change.deleted()
        ? gone(kind, change.key())
        : new Cause(
            kind,
            change.key(),
            change.before() == null ? "appeared" : "changed",
            change.after().version());
  }

  public static Cause gone(String kind, ResourceKey key) {
    return new Cause(kind, key, GONE, -1);
  }

  public static Cause of(String subject, String what) {
    return new Cause(subject, null, what, -1);
  }

  public boolean isAbout(String kind, @Nullable ResourceKey object) {
    return subject.equals(kind) && Objects.equals(key, object);
  }

  public boolean isDeletion() {
    return what.equals(GONE);
  }

  /** Returns words such as "Secret shop/tls changed". */
  @Override
  public String toString() {
    return printable(subject + (key == null ? "" : " " + key) + " " + what);
  }
}
