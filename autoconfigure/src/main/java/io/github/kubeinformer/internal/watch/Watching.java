package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.wire.EventReader;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One watch request. Confined to the strand.
 *
 * <p>Watches are short. An open one outlives the rights that opened it, and a quiet resource sends
 * no heartbeat, so the server's ending it on time is the only sign that the connection is alive.
 */
final class Watching implements Exchange.Receiver {

  // At most four watches a minute, and silence is found within 23 s.
  private static final int SHORTEST_SECONDS = 16;
  private static final int LONGEST_SECONDS = 20;
  private static final Duration GRACE = Duration.ofSeconds(3);

  /** What is known about how this server can be watched. */
  enum Transport {
    /** Streams in bounded memory, and passes proxies that refuse upgrades. */
    HTTP,
    /**
     * A server that answers 400 to a plain watch and has not yet ended one by itself, as fabric8's
     * mock does. It gets no deadline, because the mock forgets deletions between two watches.
     */
    ENDLESS_SOCKET,
    SOCKET
  }

  interface Receiver {
    void opened();

    void event(String type, ScannedObject object);

    /** The failure is null if the server ended the watch cleanly. */
    void ended(@Nullable Failure failure);
  }

  private final ApiServer server;
  private final Strand strand;
  private final Target target;
  private final String version;
  private final Duration answerWithin;
  private final Receiver receiver;
  private final EventReader reader;
  private Transport transport;
  private @Nullable Exchange exchange;
  private @Nullable Failure plainRefusal;
  private boolean open;
  private boolean over;

  Watching(
      ApiServer server,
      Strand strand,
      Target target,
      String version,
      Transport transport,
      Duration answerWithin,
      Receiver receiver) {
    this.server = server;
    this.strand = strand;
    this.target = target;
    this.version = version;
    this.transport = transport;
    this.answerWithin = answerWithin;
    this.receiver = receiver;
    this.reader = new EventReader(target.assembler(), this::event);
  }

  void start() {
    int seconds = ThreadLocalRandom.current().nextInt(SHORTEST_SECONDS, LONGEST_SECONDS + 1);
    Map<String, String> query = target.query();
    query.put("resourceVersion", version);
    query.put("allowWatchBookmarks", "true");
    query.put("timeoutSeconds", Integer.toString(seconds));
    query.put("watch", "true");
    URI uri = server.uri(target.path(), query);
    Duration quiet =
        transport == Transport.ENDLESS_SOCKET ? Duration.ofDays(3650) : Duration.ofSeconds(seconds);
    exchange =
        new Exchange(server, strand, new Exchange.Patience(answerWithin, quiet, GRACE), this);
    if (transport == Transport.HTTP) {
      exchange.get(uri, target.accept(""));
    } else {
      exchange.upgrade(uri, target.accept(""));
    }
  }

  /** Returns the transport for the next watch. */
  Transport transport() {
    return open ? transport : Transport.HTTP;
  }

  void cancel() {
    over = true;
    if (exchange != null) {
      exchange.cancel();
    }
  }

  @Override
  public void opened() {
    open = true;
    receiver.opened();
  }

  @Override
  public void bytes(byte[] bytes, int from, int to) {
    reader.feed(bytes, from, to);
  }

  private void event(String type, ScannedObject object) {
    if (type.equals("ERROR")) {
      finish(Failure.refused(0, null, object.json()));
    } else if (!over) {
      receiver.event(type, object);
    }
  }

  @Override
  public void ended() {
    if (transport == Transport.ENDLESS_SOCKET) {
      transport = Transport.SOCKET;
    }
    finish(
        reader.isBetweenEvents() ? null : Failure.of(Failure.Kind.BROKEN, "an event was cut off"));
  }

  @Override
  public void failed(Failure failure) {
    if (!open && transport == Transport.HTTP && failure.code() == 400) {
      plainRefusal = failure;
      transport = Transport.ENDLESS_SOCKET;
      start();
    } else {
      // A refused upgrade has no body, so the plain request's answer says more.
      finish(!open && plainRefusal != null ? plainRefusal : failure);
    }
  }

  private void finish(@Nullable Failure failure) {
    if (!over) {
      cancel();
      receiver.ended(failure);
    }
  }
}
