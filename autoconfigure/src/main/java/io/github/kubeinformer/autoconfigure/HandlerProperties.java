package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.delivery.queue.RetryPolicy;
import io.github.kubeinformer.internal.support.BackOff;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The keys under {@code informers.handlers}, and the limits that they give.
 *
 * @param firstRetry How long after its first failure a call or run is tried again.
 * @param longestRetry The most that this delay doubles to.
 * @param backlogLimit How much of compressed states each every-change handler may have waiting.
 */
record HandlerProperties(
    @DefaultValue("100ms") Duration firstRetry,
    @DefaultValue("5m") Duration longestRetry,
    @DefaultValue("64MB") DataSize backlogLimit) {

  static HandlerLimits read(Section section) {
    HandlerProperties read = section.bind(HandlerProperties.class);
    if (read.firstRetry.isZero() || read.firstRetry.compareTo(read.longestRetry) > 0) {
      throw new ConfigurationException(
          section.name("first-retry")
              + " is zero, or longer than "
              + section.name("longest-retry")
              + ".",
          "Give it a delay between the two. The defaults are 100ms and 5m.");
    }
    return new HandlerLimits(
        new BackOff(read.firstRetry, read.longestRetry, RetryPolicy.USUAL.jitter()),
        read.backlogLimit.toBytes());
  }
}
