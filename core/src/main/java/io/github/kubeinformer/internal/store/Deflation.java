package io.github.kubeinformer.internal.store;

import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.springframework.util.Assert;

/** Raw deflate against a dictionary, which may be empty. */
final class Deflation {
  /**
   * The highest of zlib's fast levels. Pods compress as quickly as at level 1, and take an eighth
   * less room.
   */
  private static final int LEVEL = 3;

  /** A deflater holds 256 KiB outside the heap, so there is one for each thread, not each watch. */
  private static final ThreadLocal<Deflater> DEFLATER =
      ThreadLocal.withInitial(() -> new Deflater(LEVEL, true));

  private Deflation() {}

  static byte[] deflate(byte[] json, byte[] dictionary) {
    Deflater deflater = DEFLATER.get();
    try {
      deflater.setDictionary(dictionary);
      deflater.setInput(json);
      deflater.finish();
      byte[] out = new byte[json.length / 4 + 64];
      int size = deflater.deflate(out);
      while (!deflater.finished()) {
        out = Arrays.copyOf(out, out.length * 2);
        size += deflater.deflate(out, size, out.length - size);
      }
      return Arrays.copyOf(out, size);
    } finally {
      deflater.reset();
    }
  }

  static byte[] inflate(byte[] deflated, byte[] dictionary, int length) {
    Inflater inflater = new Inflater(true);
    try {
      inflater.setDictionary(dictionary);
      inflater.setInput(deflated);
      byte[] json = new byte[length];
      Assert.state(inflater.inflate(json) == length, "A stored object is shorter than it was");
      return json;
    } catch (DataFormatException impossible) {
      throw new IllegalStateException(impossible);
    } finally {
      inflater.end();
    }
  }
}
