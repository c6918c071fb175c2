package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.client.wire.ListReader;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.watch.protocol.CatchUp;
import io.github.kubeinformer.internal.watch.protocol.Phase;
import io.github.kubeinformer.internal.watch.protocol.Presence;
import io.github.kubeinformer.internal.watch.protocol.Signal;
import io.github.kubeinformer.internal.watch.protocol.WatchProtocol;
import io.github.kubeinformer.internal.watch.protocol.WatchState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drives the {@link WatchProtocol} for one target: it sends the request of each phase, and puts the
 * objects that arrive into the store. {@link #state} and {@link #lastContact} are thread-safe. All
 * else is confined to the strand, where at most one phase is under way.
 */
final class Reflector {
  private static final int PAGE_SIZE = 500;

  private final ApiServer server;
  private final WatchContext context;
  private final Strand strand;
  private final Target target;
  private final WatchProtocol protocol;
  private final StoreWriter writer;

  /** Is told of each step after the store has been changed. */
  private final Consumer<WatchProtocol.Step> observer;

  private final Pager pager;
  private volatile WatchState state;
  private volatile @Nullable Instant lastContact;
  private Runnable cancelCurrent = () -> {};

  Reflector(
      WatchContext context,
      Strand strand,
      Target target,
      StoreWriter writer,
      Consumer<WatchProtocol.Step> observer) {
    this.server = context.server();
    this.context = context;
    this.strand = strand;
    this.target = target;
    this.protocol =
        new WatchProtocol(target, context.length(), strand.timer(), context.version()::isOld);
    this.writer = writer;
    this.observer = observer;
    this.pager = new Pager(strand, this::page, this::signal);
    this.state = WatchState.initial(strand.timer().nanos());
  }

  WatchState state() {
    return state;
  }

  Optional<Instant> lastContact() {
    return Optional.ofNullable(lastContact);
  }

  void signal(Signal signal) {
    WatchProtocol.Step step = protocol.step(state, signal);
    WatchState after = step.state();
    if (step.beginsPhase()) {
      cancelCurrent.run();
      if (!(after.phase() instanceof Phase.Listing)) {
        pager.stop();
      }
    }
    if (step.completedList().isPresent()) {
      writer.publishList();
    }
    if (isFromTheServer(signal)) {
      lastContact = strand.timer().now();
    }
    state = after;
    observer.accept(step);
    if (step.beginsPhase()) {
      cancelCurrent = begin(after.phase());
    }
  }

  private static boolean isFromTheServer(Signal signal) {
    return signal instanceof Signal.Heard
        || signal instanceof Signal.Listed
        || signal instanceof Signal.Opened
        || signal instanceof Signal.Ended;
  }

  /** Starts the request or the wait of a phase, and returns an action that cancels it. */
  private Runnable begin(Phase phase) {
    if (phase instanceof Phase.Waiting waiting) {
      if (waiting.next().equals(Phase.FIRST_PAGE)) {
        writer.dropList();
      }
      return strand.after(waiting.delay(), () -> signal(new Signal.Elapsed()))::cancel;
    } else if (phase instanceof Phase.Connecting connecting) {
      WatchRequest watch =
          new WatchRequest(
              server, strand, target, connecting.version(), state, writer, this::signal);
      // A proxy that buffers accepts a watch only when it ends, so it would never leave the line.
      if (state.route().buffered()) {
        watch.start();
      } else {
        watch.start(context.permits().opening());
      }
      return watch::cancel;
    } else if (phase instanceof Phase.Listing page) {
      if (page.equals(Phase.FIRST_PAGE)) {
        writer.beginList();
      }
      return pager.read(page.continueToken());
    } else if (phase instanceof Phase.Probing) {
      return probe();
    } else if (phase instanceof Phase.Discovering) {
      Discovery discovery =
          new Discovery(server, strand, verdict -> signal(new Signal.Discovered(verdict)));
      // A cache that has objects is emptied only after a pause, however ready the server is.
      discovery.start(
          List.of(target.type().name()),
          state.condition().presence() == Presence.ASSUMED && !state.condition().filled());
      return discovery::cancel;
    }
    writer.dropList();
    return () -> {};
  }

  private Runnable page(String token, Consumer<String> nextToken, Consumer<Signal> outcome) {
    ListReader reader = new ListReader(StoreWriter.assembler(target), writer::item, nextToken);
    ListRequest page =
        new ListRequest(server, strand, state.pacing().listPatience(), reader, outcome);
    page.start(
        target, PAGE_SIZE, token, context.permits().lineFor(state.condition(), token), () -> {});
    return page::cancel;
  }

  private Runnable probe() {
    if (state.catchUp() instanceof CatchUp.ByProbe) {
      context.version().refresh();
    }
    AtomicBoolean over = new AtomicBoolean();
    Consumer<String> answeredForAnother =
        version -> {
          if (!over.get()) {
            signal(new Signal.Listed(version, ""));
          }
        };
    Probes.Question question =
        context
            .probes()
            .ask(
                target.type(), version -> strand.execute(() -> answeredForAnother.accept(version)));
    Target probed = target.forProbe();
    ListReader reader = new ListReader(StoreWriter.assembler(probed), item -> {}, token -> {});
    ListRequest probe =
        new ListRequest(
            server,
            strand,
            state.pacing().answerPatience(),
            reader,
            outcome -> {
              if (outcome instanceof Signal.Listed listed) {
                question.share(listed.version());
              }
              signal(outcome);
            });
    probe.start(probed, 1, "", context.permits().lineFor(state.condition(), ""), question::sent);
    return () -> {
      over.set(true);
      question.withdraw();
      probe.cancel();
    };
  }
}
