package io.github.kubeinformer.internal.derived;

import java.util.List;
import java.util.Map;

/**
 * What a derived view has made of one object. It has keys of the view, but no values.
 *
 * @param keys all that the object gives
 * @param lost those for which another object's value counts, with that object
 */
public record ViewExplanation(
    String view,
    String outcome,
    List<String> dependsOn,
    List<String> keys,
    Map<String, String> lost) {}
