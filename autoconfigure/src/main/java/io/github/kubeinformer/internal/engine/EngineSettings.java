package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.lease.LeaseTerms;
import io.github.kubeinformer.internal.subscription.HandlerLimits;
import java.util.List;

/**
 * What an application has said about its informers.
 *
 * @param application its name, or empty if it has none
 */
public record EngineSettings(
    String application, List<Definition> declared, LeaseTerms lease, HandlerLimits handlers) {

  public static final EngineSettings NONE =
      new EngineSettings("", List.of(), LeaseTerms.DEFAULTS, HandlerLimits.DEFAULTS);
}
