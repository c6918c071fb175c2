package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.client.Failure;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The requests by which a candidacy acquires, renews and releases its Lease. Confined to the
 * candidacy's strand.
 */
interface LeaseStrategy {

  /** How one try has ended. */
  sealed interface Result {}

  /**
   * The Lease is ours.
   *
   * @param asOf when the write was sent, in the timer's nanoseconds
   * @param created there was no Lease before
   */
  record Held(long asOf, boolean created) implements Result {}

  record Taken(String holder, Duration expiresIn) implements Result {}

  record Failed(Failure failure) implements Result {}

  /** Takes the Lease if it is free or has expired, or renews it. */
  void acquire(Consumer<Result> then);

  void release(Consumer<Result> then);

  void cancel();

  /** Says what keeps this replica from its work, although the Leases can be used. Thread-safe. */
  Optional<String> obstacle();

  /**
   * Tells whether this replica has its part of the work, or knows which replica has it.
   * Thread-safe.
   */
  boolean isDecided();

  /** Returns the wait after a try that succeeded. */
  default Duration nextTry(Duration usual) {
    return usual;
  }
}
