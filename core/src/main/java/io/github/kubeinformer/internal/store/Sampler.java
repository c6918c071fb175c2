package io.github.kubeinformer.internal.store;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Makes a compression dictionary from two sample objects, and replaces it when it stops helping.
 * Not thread-safe.
 */
final class Sampler {
  static final byte[] NONE = {};

  /** For fewer objects than this, a dictionary would cost more than it saves. */
  private static final int FIRST_SAMPLE = 8;

  private static final int LONGEST_SAMPLE = 8 * 1024;

  /** The dictionary is renewed when a round's ratio is this much worse than its first round's. */
  private static final double DECAY = 1.3;

  private static final int ROUND = 512;

  private byte[] dictionary = NONE;
  private byte[] firstSample = NONE;
  private int untilSample = FIRST_SAMPLE;
  private double firstRatio;
  private int roundCount;
  private long roundIn;
  private long roundOut;

  byte[] dictionary() {
    return dictionary;
  }

  /** Takes note of an object that was compressed against the present dictionary. */
  void learn(byte[] json, int packedSize) {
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
    roundOut += packedSize;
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
