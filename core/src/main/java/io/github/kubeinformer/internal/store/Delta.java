package io.github.kubeinformer.internal.store;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Writes an object as runs of new bytes and copies, from a base or from its own earlier bytes. That
 * is deflate without the Huffman codes, which save little on what is left of an object that is much
 * like its base, and take most of the time both ways. It is kept for the sake of reads: with
 * deflate, unpacking a pod takes four times as long, and a whole {@code get} over half as long
 * again.
 *
 * <p>Each step is a count of new bytes, those bytes, the length of a copy, and how much further
 * back its source is than the last copy's. The last step may lack the copy. Numbers take seven bits
 * to a byte.
 */
final class Delta {
  /** A shorter copy takes as much room as its bytes. */
  private static final int SHORTEST_COPY = 4;

  /**
   * A copy from a new distance must be this much longer to be worth it, since changing the distance
   * and changing it back both take bytes.
   */
  private static final int SHORTEST_JUMP = 8;

  private static final int HASH_BITS = 13;
  private static final VarHandle EIGHT_BYTES =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A copy is extended backwards, so it need not be found at its first byte. */
  private static final int BASE_STRIDE = 3;

  private static final ThreadLocal<Places> PLACES = ThreadLocal.withInitial(Places::new);

  private final byte[] steps;
  private int position;

  private Delta(byte[] steps) {
    this.steps = steps;
  }

  static byte[] encode(byte[] json, byte[] base) {
    byte[] text = Arrays.copyOf(base, base.length + json.length);
    System.arraycopy(json, 0, text, base.length, json.length);
    int[] lastSeen = PLACES.get().in(base);
    // A step takes at most eleven bytes besides its new ones.
    Delta out = new Delta(new byte[json.length * 3 + 11]);
    int written = base.length;
    int distance = base.length;
    for (int at = written; at + Long.BYTES <= text.length; ) {
      int slot = slot(text, at);
      int from = at - distance;
      int length = matchLength(text, from, at);
      int jump = matchLength(text, lastSeen[slot], at);
      if (jump >= length + SHORTEST_JUMP) {
        from = lastSeen[slot];
        length = jump;
      }
      lastSeen[slot] = at;
      if (length < SHORTEST_COPY) {
        at++;
        continue;
      }
      for (; at > written && from > 0 && text[from - 1] == text[at - 1]; length++) {
        from--;
        at--;
      }
      out.putBytes(text, written, at);
      out.putNumber(length);
      int further = at - from - distance;
      out.putNumber((further << 1) ^ (further >> 31));
      distance = at - from;
      at += length;
      written = at;
    }
    out.putBytes(text, written, text.length);
    return Arrays.copyOf(out.steps, out.position);
  }

  static byte[] decode(byte[] steps, byte[] base, int length) {
    Delta in = new Delta(steps);
    byte[] json = new byte[length];
    int distance = base.length;
    for (int at = in.takeBytes(json, 0); at < length; at = in.takeBytes(json, at)) {
      int end = at + in.takeNumber();
      int further = in.takeNumber();
      distance += (further >>> 1) ^ -(further & 1);
      // A copy may run from the base into the object, and on into what it has itself written.
      while (at < end) {
        int from = at - distance;
        int count = Math.min(end - at, from < 0 ? -from : distance);
        System.arraycopy(
            from < 0 ? base : json, from < 0 ? base.length + from : from, json, at, count);
        at += count;
      }
    }
    return json;
  }

  /** Where each run of bytes is in a base. Most objects have the same base as the one before. */
  private static final class Places {
    private final int[] inBase = new int[1 << HASH_BITS];
    private final int[] copy = new int[1 << HASH_BITS];
    private byte[] base = {};

    /** Returns a table that the caller may change, until the next call. */
    @SuppressWarnings("ReferenceEquality")
    int[] in(byte[] wanted) {
      if (wanted != base) {
        base = wanted;
        Arrays.fill(inBase, 0);
        for (int at = 0; at + Long.BYTES <= base.length; at += BASE_STRIDE) {
          inBase[slot(base, at)] = at;
        }
      }
      System.arraycopy(inBase, 0, copy, 0, copy.length);
      return copy;
    }
  }

  private static int slot(byte[] text, int at) {
    return (int) (((long) EIGHT_BYTES.get(text, at) * 0x9E3779B97F4A7C15L) >>> (64 - HASH_BITS));
  }

  private static int matchLength(byte[] text, int from, int at) {
    if (from >= at || text[from] != text[at]) {
      return 0;
    }
    // The earlier range is the longer, so the two never count as equal.
    return Arrays.mismatch(text, from, text.length, text, at, text.length);
  }

  private void putBytes(byte[] source, int from, int to) {
    putNumber(to - from);
    System.arraycopy(source, from, steps, position, to - from);
    position += to - from;
  }

  private int takeBytes(byte[] target, int at) {
    int count = takeNumber();
    System.arraycopy(steps, position, target, at, count);
    position += count;
    return at + count;
  }

  private void putNumber(int number) {
    int rest = number;
    for (; rest > 0x7F; rest >>>= 7) {
      steps[position++] = (byte) (rest | 0x80);
    }
    steps[position++] = (byte) rest;
  }

  private int takeNumber() {
    int number = 0;
    for (int shift = 0; ; shift += 7) {
      byte part = steps[position++];
      number |= (part & 0x7F) << shift;
      if (part >= 0) {
        return number;
      }
    }
  }
}
