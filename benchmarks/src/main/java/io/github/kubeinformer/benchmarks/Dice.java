package io.github.kubeinformer.benchmarks;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.springframework.util.StringUtils;

/** Seeded random names, ids and times. */
final class Dice {
  private static final List<String> WORDS =
      List.of(
          StringUtils.tokenizeToStringArray(
              "account basket courier delivery event gateway history identity journal ledger market"
                  + " notify offer partner payment profile quota refund rating shipment tariff"
                  + " upload vendor wallet weather zone",
              " "));

  private final Random random;

  Dice(long seed) {
    random = new Random(seed);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  <E> E oneOf(List<E> choices) {
    return choices.get(below(choices.size()));
  }

  String word() {
    return oneOf(WORDS);
  }

  byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  String hex(int digits) {
    return HexFormat.of().formatHex(bytes(digits)).substring(0, digits);
  }

  String uid() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  Instant time() {
    return Instant.parse("2026-10-01T00:00:00Z").plusSeconds(below(3_000_000));
  }
}
