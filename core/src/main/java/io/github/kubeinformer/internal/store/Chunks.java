package io.github.kubeinformer.internal.store;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Keeps long byte arrays in pieces. G1 gives an array of half a region or more whole regions of its
 * own, which for an object of 600 KB wastes nearly as much again.
 */
final class Chunks {

  private static final int SIZE = 32 * 1024;

  private Chunks() {}

  /** Returns the array itself if it is short, and otherwise an array of its pieces. */
  static Object split(byte[] bytes) {
    if (bytes.length <= SIZE) {
      return bytes;
    }
    byte[][] pieces = new byte[(bytes.length + SIZE - 1) / SIZE][];
    Arrays.setAll(
        pieces, i -> Arrays.copyOfRange(bytes, i * SIZE, Math.min(bytes.length, (i + 1) * SIZE)));
    return pieces;
  }

  static int length(Object split) {
    return split instanceof byte[][] pieces
        ? (pieces.length - 1) * SIZE + pieces[pieces.length - 1].length
        : ((byte[]) split).length;
  }

  static byte[] join(Object split) {
    if (!(split instanceof byte[][] pieces)) {
      return (byte[]) split;
    }
    ByteBuffer whole = ByteBuffer.allocate(length(split));
    Stream.of(pieces).forEach(whole::put);
    return whole.array();
  }
}
