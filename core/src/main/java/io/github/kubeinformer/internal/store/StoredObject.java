package io.github.kubeinformer.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import io.github.kubeinformer.internal.support.Text;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * One immutable state of one object: its compressed JSON, beside the little that the engine needs.
 * There is one for every cached object, so each field counts. Compared by identity.
 */
public final class StoredObject {

  /**
   * Markers in place of an owner's UID: the object has no owner, or its owners must be read from
   * the JSON.
   */
  private static final UUID NO_OWNER = new UUID(0, 0);

  private static final UUID SEE_JSON = new UUID(0, 1);

  private final ResourceKey key;
  private final long uidHigh;
  private final long uidLow;
  private final long ownerHigh;
  private final long ownerLow;
  private final long version;
  private final long intent;
  private final int length;
  private final int appliedLength;
  private final int checksum;

  /**
   * As {@link Chunks#split} gives it. A field for each form would cost every object eight bytes.
   */
  private final Object packed;

  private final boolean delta;
  private final byte[] dictionary;
  private final @Nullable StoredObject model;
  private final @Nullable String refusal;

  /**
   * The JSON was compressed against the model if there is one, and otherwise against the
   * dictionary. A model never has a model itself.
   */
  StoredObject(
      ResourceKey key,
      ScannedObject source,
      Packed packed,
      byte[] dictionary,
      @Nullable StoredObject model) {
    UUID uid = pack(source.uid());
    this.key = key;
    this.uidHigh = uid.getMostSignificantBits();
    this.uidLow = uid.getLeastSignificantBits();
    UUID owner = packOwner(source.refusal() == null ? source.owner() : "");
    this.ownerHigh = owner.getMostSignificantBits();
    this.ownerLow = owner.getLeastSignificantBits();
    this.version = packVersion(source.version());
    this.intent = source.intent();
    this.length = source.json().length;
    this.appliedLength = source.applied().length;
    this.checksum = checksum(source.json());
    this.packed = Chunks.split(packed.bytes());
    this.delta = packed.delta();
    this.dictionary = dictionary;
    this.model = model;
    this.refusal = source.refusal();
  }

  public ResourceKey key() {
    return key;
  }

  /**
   * Says which limit on size or depth the object exceeds, or returns null. Such an object has no
   * JSON.
   */
  public @Nullable String refusal() {
    return refusal;
  }

  @Nullable StoredObject model() {
    return model;
  }

  public int storedBytes() {
    return Chunks.length(packed);
  }

  public byte[] json() {
    return appliedLength == 0 ? kept() : Arrays.copyOf(kept(), length);
  }

  /** Returns a state that is in no store, and has only the name and UID of an object. */
  public static StoredObject named(ResourceKey key, String uid) {
    byte[] json = {'{', '}'};
    return new Compressor(false)
        .compress(null, new ScannedObject(key, uid, "", "", 0, "", json, new byte[0], null));
  }

  /** Returns its entries of {@link AppliedFields}, which are a missing node if it has none. */
  public JsonNode applied() {
    return appliedLength == 0
        ? MissingNode.getInstance()
        : Mappers.MANAGED_TREES.readTree(kept(), length, appliedLength);
  }

  /** See {@link ScannedObject#kept}. */
  byte[] kept() {
    byte[] base = model == null ? dictionary : model.kept();
    int size = length + appliedLength;
    byte[] bytes = Chunks.join(packed);
    return delta ? Delta.decode(bytes, base, size) : Deflation.inflate(bytes, base, size);
  }

  /** Returns its JSON as a tree of the caller's own, which is empty if it has none. */
  public JsonNode tree() {
    return Mappers.TREES.readTree(json());
  }

  /** Returns the resource version, or a negative number if that is not one. */
  public long version() {
    return version;
  }

  public boolean hasUid(String uid) {
    return pack(uid).equals(new UUID(uidHigh, uidLow));
  }

  public List<String> ownerUids() {
    UUID owner = new UUID(ownerHigh, ownerLow);
    if (owner.equals(SEE_JSON)) {
      return FieldPath.OWNER_UIDS.values(this);
    }
    return owner.equals(NO_OWNER) ? List.of() : List.of(owner.toString());
  }

  /** Tells whether nothing but the status can have changed between the two. */
  public boolean hasSameIntent(StoredObject other) {
    return intent != 0 && intent == other.intent;
  }

  /** Tells whether the two differ in more than their versions. It unpacks both. */
  public boolean differsFrom(StoredObject other) {
    return !withoutVersion().equals(other.withoutVersion());
  }

  private JsonNode withoutVersion() {
    JsonNode tree = tree();
    tree.withObject("metadata").remove("resourceVersion");
    return tree;
  }

  public boolean hasSameUid(StoredObject other) {
    return uidHigh == other.uidHigh && uidLow == other.uidLow;
  }

  boolean hasSameVersion(StoredObject other) {
    return hasSameUid(other) && version == other.version;
  }

  boolean hasUidOf(ScannedObject other) {
    return hasUid(other.uid());
  }

  boolean hasVersionOf(ScannedObject other) {
    return !other.version().isEmpty() && version == packVersion(other.version()) && hasUidOf(other);
  }

  /**
   * Equal versions can hide different content: after a restore of etcd, or when a CRD gains a
   * default. The trees are compared because some servers order keys differently in a watch.
   */
  boolean hasContentOf(ScannedObject other) {
    if (length == other.json().length && checksum == checksum(other.json())) {
      return true;
    }
    try {
      return tree().equals(Mappers.TREES.readTree(other.json()));
    } catch (JacksonException unreadable) {
      return false;
    }
  }

  private static int checksum(byte[] json) {
    CRC32C crc = new CRC32C();
    crc.update(json);
    return (int) crc.getValue();
  }

  /** UIDs and versions are only compared for equality, so a value that is not a UUID is hashed. */
  private static UUID pack(String uid) {
    try {
      return UUID.fromString(uid);
    } catch (IllegalArgumentException anotherForm) {
      return UUID.nameUUIDFromBytes(uid.getBytes(UTF_8));
    }
  }

  /**
   * An owner's UID must be returned exactly as written, so a UID that is not a canonical UUID is
   * left in the JSON.
   */
  private static UUID packOwner(@Nullable String uid) {
    if (uid == null || uid.isEmpty()) {
      return uid == null ? SEE_JSON : NO_OWNER;
    }
    UUID owner = pack(uid);
    return owner.toString().equals(uid) && !owner.equals(NO_OWNER) ? owner : SEE_JSON;
  }

  private static long packVersion(String version) {
    long number = Text.number(version);
    return number >= 0 ? number : pack(version).getMostSignificantBits() | Long.MIN_VALUE;
  }
}
