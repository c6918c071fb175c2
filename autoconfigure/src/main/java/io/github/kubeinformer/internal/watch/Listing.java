package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.concurrent.Turns;
import io.github.kubeinformer.internal.wire.ListReader;
import io.github.kubeinformer.internal.wire.MalformedResponseException;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One consistent list, page by page. Confined to the strand. */
final class Listing implements Exchange.Receiver {

  private static final int PAGE_SIZE = 500;

  interface Receiver {
    void item(ScannedObject object);

    void listed(String version);

    void failed(Failure failure);
  }

  private final ApiServer server;
  private final Strand strand;
  private final Target target;
  private final boolean versionOnly;
  private final Duration patience;
  private final Receiver receiver;
  private String continueToken = "";
  private ListReader reader;
  private Turns.@Nullable Turn turn;
  private @Nullable Exchange exchange;

  /** With {@code versionOnly}, asks for a single item and stops there. */
  Listing(
      ApiServer server,
      Strand strand,
      Target target,
      boolean versionOnly,
      Duration patience,
      Receiver receiver) {
    this.server = server;
    this.strand = strand;
    this.target = target;
    this.versionOnly = versionOnly;
    this.patience = patience;
    this.receiver = receiver;
    this.reader = new ListReader(target.assembler(), receiver::item);
  }

  /** Asks for the next page, or again for one that was refused. */
  void proceed() {
    turn = server.listTurns().request(granted -> strand.execute(this::request));
  }

  void cancel() {
    if (turn != null) {
      turn.release();
      turn = null;
    }
    if (exchange != null) {
      exchange.cancel();
    }
  }

  private void request() {
    if (turn == null) {
      return;
    }
    Map<String, String> query = target.query();
    query.put("limit", Integer.toString(versionOnly ? 1 : PAGE_SIZE));
    query.put("continue", continueToken);
    exchange = new Exchange(server, strand, Exchange.Patience.of(patience), this);
    exchange.getCompressed(server.uri(target.path(), query), target.accept("List"));
  }

  @Override
  public void bytes(byte[] bytes, int from, int to) {
    reader.feed(bytes, from, to);
  }

  @Override
  public void ended() {
    cancel();
    ListReader.Page page = reader.finish();
    if (versionOnly || page.continueToken().isEmpty()) {
      receiver.listed(page.version());
    } else if (page.continueToken().equals(continueToken)) {
      throw new MalformedResponseException("the same page twice");
    } else {
      continueToken = page.continueToken();
      reader = new ListReader(target.assembler(), receiver::item);
      proceed();
    }
  }

  @Override
  public void failed(Failure failure) {
    cancel();
    receiver.failed(failure);
  }
}
