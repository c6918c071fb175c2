package io.github.kubeinformer.internal.election;

import java.util.function.Supplier;

/**
 * The facts about this replica that outlive a single candidacy.
 *
 * @param workload must be called with no lock held
 * @param caches tells how fit it is for the work
 */
record Candidate(
    String identity, Supplier<Workload> workload, LastRenewals lastRenewals, Caches caches) {
  /**
   * Tells whether a Lease's holder is a replica that uses this library, in any release, rather than
   * another program.
   */
  static boolean isIdentity(String holder) {
    return holder.matches(".*_\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  }
}
