package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.watch.Rounds.Step;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks whether the server has gone back behind our version, as after a restore of etcd. Either
 * callback is told which step follows.
 */
record Probe(
    Target target, String version, Consumer<Step> ifAnswered, BiConsumer<Failure, Step> ifFailed)
    implements Listing.Receiver {
  private static final Logger log = LoggerFactory.getLogger(Probe.class);

  @Override
  public void item(ScannedObject object) {}

  @Override
  public void listed(String serverVersion) {
    long ours = ScannedObject.number(version);
    long theirs = ScannedObject.number(serverVersion);
    boolean rolledBack = theirs >= 0 && theirs < ours;
    if (rolledBack) {
      log.warn(
          "The server went back from version {} to {}. Listing {} again.", ours, theirs, target);
    }
    ifAnswered.accept(rolledBack ? Step.LIST : Step.WATCH);
  }

  @Override
  public void failed(Failure failure) {
    // A probe that is merely slow must not keep the watch from resuming.
    ifFailed.accept(failure, failure.kind() == Failure.Kind.SILENT ? Step.WATCH : Step.PROBE);
  }
}
