package io.github.kubeinformer.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.github.kubeinformer.internal.client.wire.MalformedResponseException;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Timer;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One streamed response, over HTTP or a WebSocket, moved from the network's threads to a strand.
 * The server is held back while the strand is busy, and silence is a failure. The receiver is told
 * exactly once that the response has ended or failed, unless the exchange is cancelled. Confined to
 * the strand.
 */
public final class Exchange {

  /** How many chunks may wait for the strand. */
  private static final int WINDOW = 16;

  /** Asking for more wakes the network's thread, so it is done for this many chunks at once. */
  private static final int BATCH = WINDOW / 2;

  private static final int LONGEST_ERROR = 16 * 1024;

  /** Receives the response, on the strand. */
  public interface Receiver {
    /** The server has accepted the request. */
    default void opened() {}

    void bytes(byte[] bytes, int from, int to);

    void ended();

    void failed(Failure failure);
  }

  /**
   * The timeouts of an exchange.
   *
   * @param answer the wait for the server to accept the request
   * @param quiet for how long after that any silence is fine
   * @param gap the longest silence from then on
   */
  public record Patience(Duration answer, Duration quiet, Duration gap) {
    public static Patience of(Duration each) {
      return new Patience(each, Duration.ZERO, each);
    }
  }

  private final ApiServer server;
  private final Strand strand;
  private final Patience patience;
  private final Receiver receiver;
  private final ByteArrayOutputStream errorBody = new ByteArrayOutputStream(0);
  private @Nullable HttpResponse<?> errorAnswer;
  private @Nullable Gunzip gunzip;
  private Runnable hangUp = () -> {};
  private Timer.Alarm alarm = Timer.Alarm.NONE;
  private int owed;
  private long deadline;
  private boolean answered;
  private boolean over;
  private boolean abandoned;

  public Exchange(ApiServer server, Strand strand, Patience patience, Receiver receiver) {
    this.server = server;
    this.strand = strand;
    this.patience = patience;
    this.receiver = receiver;
  }

  public void send(Request request) {
    connect(
        () ->
            server.send(
                request,
                patience.answer(),
                (chunks, body) -> strand.execute(() -> chunk(chunks, () -> taken(body)))),
        this::answered);
  }

  /** Sends from any thread, unless the exchange is cancelled first. */
  public void sendSoon(Request request) {
    strand.execute(
        () -> {
          if (!over) {
            send(request);
          }
        });
  }

  public void upgrade(Request request) {
    connect(() -> server.upgrade(request, patience.answer(), new SocketListener()), socket -> {});
  }

  public void cancel() {
    abandoned = true;
    close();
  }

  private void close() {
    over = true;
    alarm.cancel();
    if (gunzip != null) {
      gunzip.close();
    }
    Runnable once = hangUp;
    hangUp = () -> {};
    once.run();
  }

  private <R> void connect(Supplier<CompletableFuture<R>> request, Consumer<R> whenAnswered) {
    // fabric8 throws, rather than fails the future, if it cannot load credentials.
    CompletableFuture<R> answer = Stages.of(request);
    // The timeout starts only now, because loading credentials can take long and is not the
    // server's fault.
    awaitUntil(strand.timer().nanos() + patience.answer().toNanos());
    Stages.onDone(
        answer,
        thrown ->
            strand.execute(
                thrown == null
                    ? () -> whenAnswered.accept(answer.join())
                    : () -> end(Failure.thrown(thrown))));
  }

  private void answered(HttpResponse<AsyncBody> response) {
    AsyncBody body = response.body();
    server.noteWarnings(response);
    errorAnswer = response.code() == 200 || response.code() == 201 ? null : response;
    gunzip =
        "gzip".equalsIgnoreCase(ApiServer.header(response, "Content-Encoding"))
            ? new Gunzip()
            : null;
    Stages.onDone(
        body.done(),
        thrown -> strand.execute(() -> end(thrown == null ? null : Failure.thrown(thrown))));
    connected(
        () -> {
          // A finished response's connection is back in the pool, and perhaps in use.
          if (!body.done().isDone()) {
            body.cancel();
          }
        });
    for (int i = 0; i < WINDOW && !over; i++) {
      body.consume();
    }
  }

  private void connected(Runnable closer) {
    hangUp = closer;
    answered = true;
    if (over) {
      close();
    } else if (errorAnswer == null) {
      receiver.opened();
      if (!over) {
        awaitUntil(strand.timer().nanos() + patience.quiet().plus(patience.gap()).toNanos());
      }
    }
  }

  private void chunk(List<ByteBuffer> buffers, Runnable askForMore) {
    for (ByteBuffer buffer : buffers) {
      if (over) {
        return;
      }
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      if (errorAnswer != null) {
        errorBody.writeBytes(bytes);
        if (errorBody.size() > LONGEST_ERROR) {
          end(null);
        }
      } else {
        failOnBadContent(() -> content(bytes));
      }
    }
    if (!over) {
      deadline = Math.max(deadline, strand.timer().nanos() + patience.gap().toNanos());
      askForMore.run();
    }
  }

  private void taken(AsyncBody body) {
    if (++owed == BATCH) {
      for (; owed > 0; owed--) {
        body.consume();
      }
    }
  }

  private void content(byte[] bytes) {
    if (gunzip == null) {
      receiver.bytes(bytes, 0, bytes.length);
    } else {
      gunzip.feed(bytes, (piece, size) -> receiver.bytes(piece, 0, size));
    }
  }

  private void awaitUntil(long nanos) {
    deadline = nanos;
    alarm.cancel();
    alarm = strand.after(Duration.ofNanos(nanos - strand.timer().nanos()), this::checkDeadline);
  }

  private void checkDeadline() {
    if (deadline - strand.timer().nanos() > 0) {
      awaitUntil(deadline);
    } else {
      end(Failure.of(Failure.Kind.SILENT));
    }
  }

  private void end(@Nullable Failure failure) {
    if (over) {
      return;
    }
    close();
    if (errorAnswer != null) {
      receiver.failed(
          Failure.refused(
              errorAnswer.code(),
              ApiServer.header(errorAnswer, "Retry-After"),
              errorBody.toByteArray()));
    } else if (failure == null) {
      failOnBadContent(receiver::ended);
    } else if (failure.kind() == Failure.Kind.SILENT) {
      explainSilence(failure);
    } else {
      receiver.failed(failure);
    }
  }

  /**
   * Asks whether the server is alive, to tell a queued request from a dead connection. The check
   * also clears dead connections from the client's pool, so it is made even if this request was
   * answered.
   */
  private void explainSilence(Failure silence) {
    CompletableFuture<Boolean> alive = server.liveness().check(strand);
    if (answered) {
      receiver.failed(silence);
      return;
    }
    Stages.onDone(
        alive,
        none ->
            strand.execute(
                () -> {
                  if (!abandoned) {
                    receiver.failed(alive.join() ? Failure.of(Failure.Kind.UNANSWERED) : silence);
                  }
                }));
  }

  private void failOnBadContent(Runnable reading) {
    try {
      reading.run();
    } catch (MalformedResponseException.UnversionedList unwatchable) {
      cancel();
      receiver.failed(Failure.of(Failure.Kind.UNWATCHABLE));
    } catch (MalformedResponseException malformed) {
      cancel();
      receiver.failed(Failure.of(Failure.Kind.MALFORMED, String.valueOf(malformed.getMessage())));
    } catch (Failure.Abort abort) {
      cancel();
      receiver.failed(abort.failure());
    }
  }

  private final class SocketListener implements WebSocket.Listener {
    @Override
    public void onOpen(WebSocket socket) {
      strand.execute(() -> connected(() -> socket.sendClose(1000, null)));
    }

    @Override
    public void onMessage(WebSocket socket, String text) {
      strand.execute(() -> chunk(List.of(UTF_8.encode(text)), socket::request));
    }

    @Override
    public void onMessage(WebSocket socket, ByteBuffer bytes) {
      ByteBuffer copy = BufferUtil.copy(bytes);
      strand.execute(() -> chunk(List.of(copy), socket::request));
    }

    @Override
    public void onClose(WebSocket socket, int code, String reason) {
      strand.execute(
          () ->
              end(
                  code == 1000
                      ? null
                      : Failure.of(Failure.Kind.BROKEN, "WebSocket closed with " + code)));
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
      strand.execute(() -> end(Failure.thrown(error)));
    }
  }
}
