package io.github.kubeinformer.internal.store;

/**
 * An object's JSON, compressed against a base.
 *
 * @param delta true if the bytes are a {@link Delta}, and false if they are a {@link Deflation}
 */
@SuppressWarnings("ArrayRecordComponent") // Handed on once, and never compared.
record Packed(byte[] bytes, boolean delta) {
  /** Deflate cannot refer further back than this, and encoding a delta copies the whole base. */
  static final int LONGEST_BASE = 32 * 1024;

  /**
   * A delta is about a third longer than deflate's output, so it is used only if it is at most this
   * share of the JSON.
   */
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
