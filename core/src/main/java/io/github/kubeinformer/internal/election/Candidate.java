package io.github.kubeinformer.internal.election;

import java.util.function.Supplier;

/**
 * What a replica brings to each of its candidacies.
 *
 * @param workload call it with no lock held
 */
record Candidate(String identity, Supplier<Workload> workload, Sightings sightings) {
  /** Tells the identity of a replica, of any release, from that of some other program's elector. */
  static boolean isIdentity(String holder) {
    return holder.matches(".*_\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  }
}
