package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.springframework.util.Assert;

/**
 * Deflates one watch's objects against a dictionary made of two of them. Objects of a kind repeat
 * each other far more than they repeat themselves. Confined to the watch's strand.
 */
final class Compressor {

  private static final byte[] NONE = {};

  /** For fewer objects than this, a dictionary would cost more than it saves. */
  private static final int FIRST_SAMPLE = 8;

  private static final int LONGEST_SAMPLE = 8 * 1024;

  /** The dictionary is renewed when a round's ratio is this much worse than its first round's. */
  private static final double DECAY = 1.3;

  private static final int ROUND = 512;

  /** A deflater holds 256 KiB outside the heap, so there is one for each thread, not each watch. */
  private static final ThreadLocal<Deflater> DEFLATER =
      ThreadLocal.withInitial(() -> new Deflater(Deflater.BEST_SPEED, true));

  private final boolean sampling;
  private byte[] dictionary = NONE;
  private byte[] firstSample = NONE;
  private int untilSample = FIRST_SAMPLE;
  private double firstRatio;
  private int roundCount;
  private long roundIn;
  private long roundOut;

  /** Secrets are not sampled, because a dictionary would keep a deleted one in memory. */
  Compressor(boolean sampling) {
    this.sampling = sampling;
  }

  StoredObject compress(ResourceKey key, ScannedObject object) {
    byte[] json = object.json();
    Deflater deflater = DEFLATER.get();
    deflater.reset();
    if (dictionary.length > 0) {
      deflater.setDictionary(dictionary);
    }
    deflater.setInput(json);
    deflater.finish();
    byte[] out = new byte[json.length / 3 + 64];
    int size = deflater.deflate(out);
    while (!deflater.finished()) {
      out = Arrays.copyOf(out, out.length * 2);
      size += deflater.deflate(out, size, out.length - size);
    }
    deflater.reset();
    StoredObject stored = new StoredObject(key, object, Arrays.copyOf(out, size), dictionary);
    if (sampling && json.length > 0) {
      learn(json, size);
    }
    return stored;
  }

  static byte[] inflate(byte[] deflated, byte[] dictionary, int length) {
    Inflater inflater = new Inflater(true);
    try {
      if (dictionary.length > 0) {
        inflater.setDictionary(dictionary);
      }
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

  private void learn(byte[] json, int deflatedSize) {
    if (untilSample > 0) {
      untilSample--;
      byte[] sample =
          untilSample > 1 ? NONE : Arrays.copyOf(json, Math.min(json.length, LONGEST_SAMPLE));
      if (untilSample == 0) {
        dictionary =
            ByteBuffer.allocate(firstSample.length + sample.length)
                .put(firstSample)
                .put(sample)
                .array();
        firstRatio = 0;
      }
      firstSample = untilSample == 1 ? sample : NONE;
      return;
    }
    roundIn += json.length;
    roundOut += deflatedSize;
    if (++roundCount == ROUND) {
      double ratio = (double) roundOut / roundIn;
      if (firstRatio == 0) {
        firstRatio = ratio;
      } else if (ratio > firstRatio * DECAY) {
        untilSample = 2;
      }
      roundCount = 0;
      roundIn = 0;
      roundOut = 0;
    }
  }
}
