package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;

/**
 * The Lease to contend for, and its timing.
 *
 * @param name empty if the application has given none
 * @param namespace empty for the application's own
 * @param shards into how many ranges sharded work is cut
 */
public record LeaseSettings(
    String name,
    String namespace,
    Duration leaseDuration,
    Duration renewDeadline,
    Duration retryPeriod,
    int shards) {

  public static final int MOST_SHARDS = 1024;

  /**
   * A follower reads the Lease about once per retry period, so it takes over within 5 s of a
   * release and 20 s of a crash.
   */
  public static final LeaseSettings DEFAULTS =
      new LeaseSettings(
          "", "", Duration.ofSeconds(15), Duration.ofSeconds(10), Duration.ofMillis(1500), 32);

  /** Returns these settings, with the given namespace if they name none. */
  public LeaseSettings orIn(String ownNamespace) {
    return new LeaseSettings(
        name,
        namespace.isEmpty() ? ownNamespace : namespace,
        leaseDuration,
        renewDeadline,
        retryPeriod,
        shards);
  }

  /** Returns the namespace and name, for messages. */
  String title() {
    return namespace + "/" + name;
  }

  /** Returns a time in which each other replica looks at the Lease twice. */
  Duration roundOfAllReplicas() {
    return retryPeriod.multipliedBy(3);
  }

  /** Throws unless the name is one that a Lease in this role can have. */
  void checkName(Role role) {
    String user = role == Role.LEADER ? "A leader-only handler" : "A sharded handler";
    // With shards, the name is also a label's value, which is limited to 63 characters.
    int longest = role == Role.LEADER ? 253 : 63;
    String cure =
        "Set informers.leader-election.lease, or spring.application.name, to a name of at most "
            + longest
            + " lower-case letters, digits, dashes and dots. A reconciler is leader-only unless it"
            + " says otherwise.";
    if (name.isEmpty()) {
      throw new ConfigurationException(user + " needs a Lease, which has no name.", cure);
    }
    if (name.length() > longest
        || !name.matches("[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")) {
      throw new ConfigurationException(
          user + " needs a Lease, and " + Text.quoted(name) + " cannot be its name.", cure);
    }
  }
}
