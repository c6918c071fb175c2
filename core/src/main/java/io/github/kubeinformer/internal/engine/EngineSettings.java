package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.informer.Definition;
import java.util.List;

/**
 * The settings that an engine is made with.
 *
 * @param application the application's name, or empty if it has none
 */
public record EngineSettings(
    String application, List<Definition> declared, LeaseSettings lease, HandlerLimits handlers) {

  public static final EngineSettings NONE =
      new EngineSettings("", List.of(), LeaseSettings.DEFAULTS, HandlerLimits.DEFAULTS);
}
