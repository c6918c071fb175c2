package io.github.kubeinformer.internal.watch;

import java.time.Duration;

/**
 * Judges one loop's watches by how they end, and says what follows each. Confined to the strand.
 */
final class Rounds {

  /** Errors follow a watch's 200 at once, so one that has lasted this long works. */
  static final Duration PROOF = Duration.ofSeconds(1);

  enum Step {
    LIST,
    PROBE,
    WATCH
  }

  /**
   * What follows a watch that failed.
   *
   * @param routine it is nothing to report, as long as it does not happen again
   */
  record Verdict(Step retry, boolean routine) {}

  Watching.Transport transport = Watching.Transport.HTTP;

  /** Watches in a row that were answered, but came to nothing. */
  private int strikes;

  /** Watches in a row that went silent. After two, only data proves that one works. */
  private int silences;

  boolean haveBeenFailing() {
    return strikes > 0;
  }

  boolean isTimeProof() {
    return silences < 2;
  }

  void heard() {
    silences = 0;
  }

  void proven() {
    strikes = 0;
  }

  /** Returns the step after a time in which no watch was open. */
  Step afterGap() {
    return transport == Watching.Transport.ENDLESS_SOCKET ? Step.LIST : Step.PROBE;
  }

  Verdict failed(Failure failure, boolean wasOpen) {
    boolean expired = failure.code() == 410;
    boolean closedAtOnce = failure.kind() == Failure.Kind.CLOSED_AT_ONCE;
    strikes += wasOpen || expired ? 1 : 0;
    silences += wasOpen && failure.kind() == Failure.Kind.SILENT ? 1 : 0;
    // An event that can never be read would be sent again for ever; a list gets past it.
    boolean poisoned =
        strikes >= 3
            && (failure.kind() == Failure.Kind.MALFORMED || (wasOpen && failure.code() == 500));
    boolean answered = failure.code() / 100 == 4 || closedAtOnce;
    Step retry = expired || poisoned ? Step.LIST : answered ? Step.WATCH : afterGap();
    return new Verdict(retry, (expired || closedAtOnce) && strikes == 1);
  }
}
