package io.github.kubeinformer.internal.reconcile;

import java.util.List;
import java.util.Optional;

/**
 * What one reconciler knows of one object, in words that quote no content.
 *
 * @param cause that of its last run; empty, as the outcome is, if it has had none
 * @param next such as "a retry", or "nothing until a change"
 */
public record Explanation(
    Optional<String> cause, Optional<String> outcome, List<String> dependsOn, String next) {}
