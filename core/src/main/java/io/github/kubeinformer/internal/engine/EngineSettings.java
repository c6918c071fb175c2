package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.informer.Definition;
import java.util.List;

/**
 * What an application has said about its informers.
 *
 * @param application its name, or empty if it has none
 */
public record EngineSettings(
    String application, List<Definition> declared, LeaseSettings lease, HandlerLimits handlers) {

  public static final EngineSettings NONE =
      new EngineSettings("", List.of(), LeaseSettings.DEFAULTS, HandlerLimits.DEFAULTS);
}
