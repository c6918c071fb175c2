package io.github.kubeinformer.internal.store;

/**
 * An object's JSON, compressed against a base.
 *
 * @param delta it is a {@link Delta}, and otherwise a {@link Deflation}
 */
@SuppressWarnings("ArrayRecordComponent") // Handed on once, and never compared.
record Packed(byte[] bytes, boolean delta) {
  /** Deflate looks no further back, and a delta works on a copy. */
  static final int LONGEST_BASE = 32 * 1024;

  /** A delta is a third longer than a deflation, so it is kept only where that is little. */
  private static final double LONGEST_DELTA = 0.25;

  static Packed of(byte[] json, byte[] base) {
    if (base.length > 0 && json.length <= LONGEST_BASE) {
      byte[] delta = Delta.encode(json, base);
      if (delta.length <= json.length * LONGEST_DELTA) {
        return new Packed(delta, true);
      }
    }
    return new Packed(Deflation.deflate(json, base), false);
  }
}
