package io.github.kubeinformer.internal.client.wire;

import io.github.kubeinformer.ResourceKey;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One object as it was read from a response. A missing text field is empty.
 *
 * @param intent a hash of the generation, labels, annotations, owners, finalizers and deletion
 *     timestamp; 0 if there is no generation
 * @param owner the UID of its one owner, or empty if it has none; null if only its JSON can tell
 * @param json the object to keep; empty if it is refused
 * @param applied its entries of {@link AppliedFields}; usually empty
 * @param refusal which limit the object is past, if any
 */
@SuppressWarnings("ArrayRecordComponent") // Handed on once, and never compared.
public record ScannedObject(
    ResourceKey key,
    String uid,
    String version,
    String generateName,
    long intent,
    @Nullable String owner,
    byte[] json,
    byte[] applied,
    @Nullable String refusal) {

  /** Returns the bytes to store: the object's JSON, followed by its {@link AppliedFields}. */
  public byte[] kept() {
    if (applied.length == 0) {
      return json;
    }
    return ByteBuffer.allocate(json.length + applied.length).put(json).put(applied).array();
  }

  @Override
  public String toString() {
    return key + "@" + version;
  }
}
