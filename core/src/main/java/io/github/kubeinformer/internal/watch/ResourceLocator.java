package io.github.kubeinformer.internal.watch;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.protocol.Pacing;
import io.github.kubeinformer.internal.watch.protocol.Presence;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, again and again until it is stopped, at which version and scope the server serves a
 * resource that is known only by name. The public methods are thread-safe.
 */
public final class ResourceLocator {

  /**
   * What discovery last said.
   *
   * @param type null unless the last discovery found the resource
   */
  public record Finding(@Nullable ResourceType type, boolean absent, @Nullable Problem problem) {
    public static final Finding NONE = new Finding(null, false, null);
  }

  private final ApiServer server;
  private final ResourceName name;
  private final Runnable observer;
  private final Strand strand;

  private volatile Finding finding = Finding.NONE;

  // Confined to the strand.
  private Runnable cancelCurrent = () -> {};
  private Presence presence = Presence.ASSUMED;
  private Pacing pacing = Pacing.NEW;
  private boolean stopped;
  private boolean looking;

  ResourceLocator(ApiServer server, ResourceName name, Threads threads, Runnable observer) {
    this.server = server;
    this.name = name;
    this.observer = observer;
    this.strand =
        new Strand(threads.engine(), threads.timer(), () -> lookAfter(presence.nextLook(false)));
  }

  public Finding finding() {
    return finding;
  }

  void start() {
    strand.execute(() -> lookAfter(Duration.ZERO));
  }

  /** Runs the next discovery now, unless one is under way. */
  public void hurry() {
    strand.execute(
        () -> {
          if (!looking) {
            lookAfter(Duration.ZERO);
          }
        });
  }

  /** Stops for good. */
  public void stop() {
    strand.execute(
        () -> {
          stopped = true;
          cancelCurrent.run();
        });
  }

  private void lookAfter(Duration delay) {
    cancelCurrent.run();
    looking = delay.isZero();
    if (!stopped) {
      cancelCurrent = strand.after(delay, this::look)::cancel;
    }
  }

  private void look() {
    looking = true;
    Discovery discovery = new Discovery(server, strand, this::judge);
    cancelCurrent = discovery::cancel;
    discovery.start(name.readings(), presence == Presence.ASSUMED && finding.type() == null);
  }

  private void judge(Presence.Verdict verdict) {
    // If the server has no discovery, assume a namespaced resource at v1. A real server would
    // refuse a wrong guess.
    Presence.Verdict known =
        verdict instanceof Presence.Unknown
            ? new Presence.Served(
                new ResourceType(
                    name.group(),
                    name.version().isEmpty() ? "v1" : name.version(),
                    name.name(),
                    "",
                    true))
            : verdict;
    presence = presence.after(known);
    boolean absent = presence == Presence.ABSENT;
    Duration delay = presence.nextLook(false);
    if (known instanceof Presence.Served served) {
      finding = new Finding(served.type(), false, null);
    } else if (known instanceof Presence.Failed failed) {
      finding = new Finding(null, absent, problem(failed.failure()));
      pacing = pacing.failed(failed.failure(), strand.timer().nanos());
      delay = pacing.delay(failed.failure());
    } else if (absent && known instanceof Presence.NotServed missing) {
      finding = new Finding(null, true, problem(missing.failure()));
    }
    lookAfter(delay);
    observer.run();
  }

  private Problem problem(Failure failure) {
    Problem earlier = finding.problem();
    return Problem.of(
        InformerProblem.Stage.DISCOVERY,
        printable(name) + server.place(),
        "",
        failure,
        earlier == null ? strand.timer().now() : earlier.since());
  }
}
