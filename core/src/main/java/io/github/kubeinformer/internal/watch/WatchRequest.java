package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.client.wire.EventReader;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import io.github.kubeinformer.internal.support.AsyncSemaphore;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.protocol.Signal;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import io.github.kubeinformer.internal.watch.protocol.WatchState;
import io.github.kubeinformer.internal.watch.protocol.WatchState.Transport;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One watch request, over a WebSocket if the server refuses a plain one. It is not compressed,
 * since a proxy that compresses might hold events back. Confined to the strand.
 */
final class WatchRequest implements Exchange.Receiver {
  private final ApiServer server;
  private final Strand strand;
  private final Request request;
  private final Duration length;
  private final Duration answerWithin;
  private final StoreWriter writer;
  private final Consumer<Signal> signals;
  private final EventReader reader;
  private Transport transport;
  private @Nullable Exchange exchange;
  private @Nullable Failure plainRefusal;
  private Timer.Alarm settling = Timer.Alarm.NONE;
  private Runnable leaveLine = () -> {};
  private boolean open;
  private boolean over;

  WatchRequest(
      ApiServer server,
      Strand strand,
      Target target,
      String version,
      WatchState state,
      StoreWriter writer,
      Consumer<Signal> signals) {
    this.server = server;
    this.strand = strand;
    this.length = state.attempt().length();
    this.answerWithin = state.pacing().answerPatience();
    this.transport = state.route().transport();
    this.writer = writer;
    this.signals = signals;
    this.reader = new EventReader(StoreWriter.assembler(target), this::event);
    Map<String, String> query = target.query();
    query.put("resourceVersion", version);
    query.put("allowWatchBookmarks", "true");
    query.put("timeoutSeconds", Long.toString(length.toSeconds()));
    query.put("watch", "true");
    this.request = Request.get(target.path(), query).with("Accept", target.accept(""));
  }

  /** Sends the request when its turn comes. */
  void start(AsyncSemaphore line) {
    Runnable turn =
        () -> {
          if (!over) {
            signals.accept(new Signal.Sent());
            start();
          }
        };
    leaveLine = line.request(granted -> strand.execute(turn))::release;
  }

  void start() {
    Duration quiet = transport == Transport.ENDLESS_SOCKET ? Duration.ofDays(3650) : length;
    exchange =
        new Exchange(
            server, strand, new Exchange.Patience(answerWithin, quiet, WatchLength.GRACE), this);
    if (transport == Transport.HTTP) {
      exchange.send(request);
    } else {
      exchange.upgrade(request);
    }
  }

  void cancel() {
    over = true;
    leaveLine.run();
    settling.cancel();
    if (exchange != null) {
      exchange.cancel();
    }
  }

  @Override
  public void opened() {
    open = true;
    leaveLine.run();
    signals.accept(new Signal.Opened(transport));
    if (!over) {
      settling = strand.after(WatchLength.SETTLED, () -> signals.accept(new Signal.Elapsed()));
    }
  }

  @Override
  public void bytes(byte[] bytes, int from, int to) {
    reader.feed(bytes, from, to);
  }

  private void event(String type, ScannedObject object) {
    if (over) {
      return;
    }
    if (type.equals("ERROR")) {
      signals.accept(new Signal.Failed(Failure.refused(0, null, object.json())));
    } else if (writer.event(type, object)) {
      signals.accept(new Signal.Heard(object.version(), !type.equals("BOOKMARK")));
    }
  }

  @Override
  public void ended() {
    signals.accept(
        reader.isBetweenEvents()
            ? new Signal.Ended()
            : new Signal.Failed(Failure.of(Failure.Kind.BROKEN, "an event was cut off")));
  }

  @Override
  public void failed(Failure failure) {
    if (over) {
      return;
    }
    if (!open && transport == Transport.HTTP && failure.code() == 400) {
      plainRefusal = failure;
      transport = Transport.ENDLESS_SOCKET;
      start();
    } else {
      // A refused upgrade has no body, so the plain request's answer says more.
      signals.accept(new Signal.Failed(!open && plainRefusal != null ? plainRefusal : failure));
    }
  }
}
