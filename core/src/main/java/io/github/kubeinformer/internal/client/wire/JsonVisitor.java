package io.github.kubeinformer.internal.client.wire;

import org.jspecify.annotations.Nullable;

/** Receives the members of one JSON object or array from a {@link JsonScanner}. */
interface JsonVisitor {

  /**
   * A member's value begins.
   *
   * @param key empty in an array
   * @param rawKey the key as it was written, with its quotes; valid during this call
   * @param first the value's first byte
   * @return a visitor for the members of this object or array, or null to get the value as text
   */
  @Nullable JsonVisitor member(String key, Bytes rawKey, byte first);

  /** The next piece of a value that was asked for as text. */
  default void text(byte[] source, int from, int to) {}

  /** A value that was asked for as text has ended; it was nested so many levels deep. */
  default void textEnded(int depth) {}

  /** The object or array has ended. */
  default void ended() {}
}
