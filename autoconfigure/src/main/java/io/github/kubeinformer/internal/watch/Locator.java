package io.github.kubeinformer.internal.watch;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.concurrent.Threads;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, again and again until it is stopped, at which version and scope the server serves a
 * resource that is known only by name. The public methods are thread-safe.
 */
public final class Locator {

  /**
   * The latest knowledge.
   *
   * @param type null unless the last look found it
   */
  public record Finding(@Nullable ResourceType type, boolean absent, @Nullable Problem problem) {
    public static final Finding NONE = new Finding(null, false, null);
  }

  private final ApiServer server;
  private final ResourceName name;
  private final Runnable observer;
  private final Strand strand;
  private final Pacing pacing;
  private volatile Finding finding = Finding.NONE;

  // Confined to the strand.
  private Runnable cancelCurrent = () -> {};
  private boolean seemedAbsent;
  private boolean stopped;
  private boolean looking;

  /** The observer is called after each look. */
  public Locator(ApiServer server, ResourceName name, Threads threads, Runnable observer) {
    this.server = server;
    this.name = name;
    this.observer = observer;
    this.strand =
        new Strand(threads.engine(), threads.timer(), () -> lookAfter(Pacing.whileAbsent()));
    this.pacing = new Pacing(threads.timer());
  }

  public Finding finding() {
    return finding;
  }

  public void start() {
    strand.execute(() -> lookAfter(Duration.ZERO));
  }

  /** Cuts a wait before the next look short. */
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
    Discovery discovery = new Discovery(server, strand, name, this::judge);
    cancelCurrent = discovery::cancel;
    discovery.start();
  }

  private void judge(Discovery.Verdict verdict) {
    boolean confirmed = seemedAbsent || finding.absent();
    seemedAbsent = verdict instanceof Discovery.NotServed;
    Duration delay = Pacing.whileAbsent();
    if (verdict instanceof Discovery.Served served) {
      finding = new Finding(served.type(), false, null);
    } else if (verdict instanceof Discovery.Failed failed) {
      finding = new Finding(null, finding.absent(), problem(failed.failure()));
      delay = pacing.afterFailure(failed.failure());
    } else if (!seemedAbsent) {
      // With no discovery, assume what is most usual. A real server would refuse a wrong guess.
      String version = name.version().isEmpty() ? "v1" : name.version();
      finding =
          new Finding(new ResourceType(name.group(), version, name.name(), "", true), false, null);
    } else if (confirmed) {
      finding = new Finding(null, true, problem(Failure.of(Failure.Kind.NOT_SERVED)));
    } else {
      delay = Pacing.beforeConfirmingAbsence(false);
    }
    lookAfter(delay);
    observer.run();
  }

  private Problem problem(Failure failure) {
    Problem earlier = finding.problem();
    return Problem.of(
        InformerProblem.Stage.DISCOVERY,
        printable(name),
        "",
        failure,
        earlier == null ? strand.timer().now() : earlier.since());
  }
}
