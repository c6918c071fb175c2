package io.github.kubeinformer.internal.election;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The spec of a Lease, which replicas of every release read and write. A missing field is empty or
 * zero, as in a Lease that a Helm chart has created.
 */
record LeaseRecord(
    String holder, long durationSeconds, String acquireTime, String renewTime, int transitions) {
  static final LeaseRecord NONE = new LeaseRecord("", 0, "", "", 0);

  private static final DateTimeFormatter MICRO_TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  static LeaseRecord of(JsonNode spec) {
    return new LeaseRecord(
        spec.path("holderIdentity").stringValue(""),
        spec.path("leaseDurationSeconds").asLong(0),
        spec.path("acquireTime").stringValue(""),
        spec.path("renewTime").stringValue(""),
        spec.path("leaseTransitions").asInt(0));
  }

  Duration durationOr(Duration usual) {
    return durationSeconds > 0 ? Duration.ofSeconds(durationSeconds) : usual;
  }

  /**
   * The times are written for people, and for electors that compare wall clocks. This library never
   * compares them.
   */
  LeaseRecord heldBy(String identity, Duration duration, Instant now) {
    String time = MICRO_TIME.format(now);
    boolean renewal = holder.equals(identity);
    return new LeaseRecord(
        identity,
        duration.toSeconds(),
        renewal && !acquireTime.isEmpty() ? acquireTime : time,
        time,
        renewal || renewTime.isEmpty() ? transitions : transitions + 1);
  }

  LeaseRecord released(Instant now) {
    String time = MICRO_TIME.format(now);
    return new LeaseRecord("", 1, time, time, transitions);
  }

  /** An empty holder is written as null, which makes a merge patch remove the field. */
  void writeTo(ObjectNode spec) {
    spec.put("holderIdentity", holder.isEmpty() ? null : holder)
        .put("leaseDurationSeconds", durationSeconds)
        .put("acquireTime", acquireTime)
        .put("renewTime", renewTime)
        .put("leaseTransitions", transitions);
  }
}
