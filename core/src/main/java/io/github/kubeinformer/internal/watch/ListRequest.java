package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.client.wire.ListReader;
import io.github.kubeinformer.internal.support.AsyncSemaphore;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.watch.protocol.Signal;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The request for one page of a list, which is sent once {@link RequestPermits} allows it. Confined
 * to the strand.
 */
final class ListRequest implements Exchange.Receiver {
  private final Exchange exchange;
  private final ListReader reader;
  private final Consumer<Signal> outcome;

  private AsyncSemaphore.@Nullable Permit permit;

  ListRequest(
      ApiServer server,
      Strand strand,
      Duration patience,
      ListReader reader,
      Consumer<Signal> outcome) {
    this.exchange = new Exchange(server, strand, Exchange.Patience.of(patience), this);
    this.reader = reader;

    this.outcome = outcome;
  }

  /** {@code whenSent} runs under the line's lock, before the request leaves. */
  void start(
      Target target, int limit, String continueToken, AsyncSemaphore line, Runnable whenSent) {
    Map<String, String> query = target.query();
    query.put("limit", Integer.toString(limit));
    query.put("continue", continueToken);
    Request request =
        Request.get(target.path(), query)
            .with("Accept", target.accept("List"))
            .with("Accept-Encoding", "gzip");
    permit =
        line.request(
            granted -> {
              whenSent.run();
              exchange.sendSoon(request);
            });
  }

  void cancel() {
    if (permit != null) {
      permit.release();
    }
    exchange.cancel();
  }

  @Override
  public void bytes(byte[] bytes, int from, int to) {
    reader.feed(bytes, from, to);
  }

  @Override
  public void ended() {
    ListReader.Page page = reader.finish();
    outcome.accept(new Signal.Listed(page.version(), page.continueToken()));
  }

  @Override
  public void failed(Failure failure) {
    outcome.accept(new Signal.Failed(failure));
  }
}
