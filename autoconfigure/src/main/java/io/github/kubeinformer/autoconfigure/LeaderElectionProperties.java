package io.github.kubeinformer.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The keys under {@code informers.leader-election}, and the {@link LeaseSettings} that they give.
 *
 * @param lease Name of the Lease. By default, spring.application.name.
 * @param namespace Namespace of the Lease. By default, the application's own.
 * @param leaseDuration How long after the last renewal another replica may take over.
 * @param renewDeadline How long after the last renewal the leader stops starting calls.
 * @param retryPeriod Time between two tries to take or renew the Lease.
 */
record LeaderElectionProperties(
    @Nullable String lease,
    @Nullable String namespace,
    @DefaultValue("15s") Duration leaseDuration,
    @DefaultValue("10s") Duration renewDeadline,
    @DefaultValue("1500ms") Duration retryPeriod) {

  static LeaseSettings read(Section section, String applicationName, int shards) {
    return section
        .bind(LeaderElectionProperties.class)
        .toSettings(section, applicationName, shards);
  }

  private LeaseSettings toSettings(Section section, String applicationName, int shards) {
    // A Lease records whole seconds, and a failed renewal must leave time for another.
    boolean ordered =
        Duration.ofSeconds(leaseDuration.toSeconds()).compareTo(renewDeadline) > 0
            && renewDeadline.compareTo(retryPeriod.multipliedBy(2)) >= 0
            && !retryPeriod.isZero();
    if (!ordered) {
      throw new ConfigurationException(
          "The durations under " + section.prefix + " cannot work together.",
          "Make lease-duration, in whole seconds, longer than renew-deadline, and that at least"
              + " twice retry-period. The defaults are 15s, 10s and 1500ms.");
    }
    return new LeaseSettings(
        requireNonNullElse(
            lease, applicationName.strip().toLowerCase(Locale.ROOT).replaceAll("[ _]", "-")),
        section.parse("namespace", Scope::namespace).orElse(""),
        leaseDuration,
        renewDeadline,
        retryPeriod,
        shards);
  }
}
