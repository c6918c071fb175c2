package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.testing.Wire.widget;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.store.Index;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadBytesTest {

  private static final String HTML = "<html><body>private words</body></html>";

  @AutoClose private final Logs logs = new Logs();
  @AutoClose private final Script script = new Script();
  private final Informer<Widget> informer = script.open(Script.WIDGETS);

  private List<String> cached() {
    return informer.stream()
        .map(widget -> widget.getMetadata().getName() + "=" + widget.getSpec().size())
        .toList();
  }

  @AfterEach
  void nothingLeakedOrCrashed() {
    assertThat(logs.with("private")).isEmpty();
    assertThat(informer.status().toString()).doesNotContain("private");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void relistCutOffAtAnyByteChangesNothing(boolean cleanly) {
    script.sync(widget("a", 1));
    informer.relist();
    String list = Wire.list(20, "", widget("b", 2), widget("c", 3));
    for (int cut = 0; cut < list.length(); cut++) {
      Call call = script.expect("list").open().send(list.substring(0, cut));
      Runnable ending = cleanly ? call::end : call::cut;
      ending.run();
      assertThat(cached()).containsExactly("a=1");
      assertThat(informer.status().state()).isEqualTo(InformerState.STALE);
    }
    script.expect("list").open().send(list).end();
    script.expect("watch from 20").open();
    assertThat(cached()).containsExactlyInAnyOrder("b=2", "c=3");
  }

  private Call gzippedList() {
    Call list = script.expect("list");
    assertThat(list.request.header("Accept-Encoding")).isEqualTo("gzip");
    return list.answer(200, Map.of("content-encoding", List.of("gzip")));
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }
    return packed.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 10, 11, 100_000})
  void gzippedListIsReadInChunksOfAnySize(int size) throws IOException {
    byte[] packed = gzip(Wire.list(10, "", widget("a", 1) + " ".repeat(100_000), widget("b", 2)));
    Call list = gzippedList();
    for (int from = 0; from < packed.length; from += size) {
      list.send(Arrays.copyOfRange(packed, from, Math.min(packed.length, from + size)));
    }
    list.end();
    assertThat(script.expect("watch from 10").open().request.header("Accept-Encoding")).isNull();
    assertThat(cached()).containsExactlyInAnyOrder("a=1", "b=2");
  }

  @Test
  void gzippedListThatIsCutOffOrCorruptChangesNothing() throws IOException {
    script.sync(widget("a", 1));
    informer.relist();
    byte[] packed = gzip(Wire.list(20, "", widget("b", 2)));
    byte[] corrupt = packed.clone();
    corrupt[10] = -1;
    for (byte[] bad :
        List.of(
            Arrays.copyOf(packed, 5),
            Arrays.copyOf(packed, 60),
            corrupt,
            HTML.getBytes(UTF_8),
            gzip(HTML + " ".repeat(100_000)))) {
      gzippedList().send(bad).end();
      assertThat(cached()).containsExactly("a=1");
      assertThat(informer.status().problem().orElseThrow().message()).contains("the server sent");
    }
    assertThat(logs.with("Unexpected")).isEmpty();
  }

  @Test
  void eventCutOffAtAnyByteIsAskedForAgain() {
    Call watch = script.sync(widget("a", 1));
    String event = Wire.event("MODIFIED", widget("a", 11)).strip();
    for (int cut = 1; cut < event.length(); cut++) {
      watch.send(event.substring(0, cut)).end();
      assertThat(cached()).containsExactly("a=1");
      script.expect("probe").list(11);
      watch = script.expect("watch from 10").open();
    }
    watch.send(event);
    assertThat(cached()).containsExactly("a=11");
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 302, 401, 403, 404, 500, 502})
  void pageFromAProxyKeepsTheCacheAndIsRecoveredFrom(int code) {
    script.sync(widget("a", 1)).cut();
    script.serve(Duration.ofMinutes(10), call -> call.answer(code, Map.of()).send(HTML).end());
    assertThat(cached()).containsExactly("a=1");
    assertThat(script.states).containsExactly(InformerState.SYNCED, InformerState.STALE);

    script.serve(Duration.ofSeconds(20), script.quiet(10));
    assertThat(informer.status().state()).isEqualTo(InformerState.SYNCED);
    assertThat(logs.with("Unexpected")).isEmpty();
    assertThat(logs.with("Informer 'widgets' is")).hasSize(3);
  }

  @Test
  void unknownEventsAndNamelessObjectsArePassedOverAndReported() {
    script
        .sync("{\"data\":\"private\"}", widget("a", 1))
        .event("SURPRISE", widget("b", 11))
        .event("ADDED", "{\"data\":\"private\"}")
        .event("DELETED", "{\"metadata\":null}")
        .event("ADDED", widget("c", 12));
    assertThat(cached()).containsExactlyInAnyOrder("a=1", "c=12");
    assertThat(logs.with("unknown type")).hasSize(1);
    assertThat(logs.with("no name")).isNotEmpty();
    assertThat(script.states).containsExactly(InformerState.SYNCED);
  }

  @Test
  void eventThatCanNeverBeReadIsGotPastByAList() {
    script.sync(widget("a", 1)).send("{\"type\":\"ADDED\",\"object\":private}");
    script.serve(
        Duration.ofMinutes(1),
        call -> {
          if (call.what().equals("watch from 10")) {
            call.open().send("{\"type\":\"ADDED\"}");
          } else {
            script.quiet(20).accept(call);
          }
        });
    assertThat(cached()).isEmpty();
    assertThat(informer.status().state()).isEqualTo(InformerState.SYNCED);
  }

  @Test
  void objectPastALimitIsRefusedByNameAndHarmsOnlyItself() {
    String deep = "[".repeat(1001) + "]".repeat(1001);
    script
        .sync(
            widget("huge", "u", 1, 1, 1, "\"" + "private".repeat(2_500_000) + "\""), widget("a", 2))
        .event("ADDED", widget("deep", "u", 11, 1, 1, deep));
    assertThat(cached()).containsExactly("a=2");
    assertThat(informer.status().misfits())
        .containsOnly(
            entry(new ResourceKey("ns", "huge"), "is larger than 16 MiB"),
            entry(new ResourceKey("ns", "deep"), "is nested deeper than 1,000 levels"));
    assertThatThrownBy(() -> informer.get("ns", "huge"))
        .isInstanceOf(ResourceBindingException.class)
        .hasMessageContaining("'ns/huge' is larger than 16 MiB");
    assertThat(logs.with("Refusing 'ns/deep'")).hasSize(1);
  }

  @Test
  void serversComplaintStaysOneLine() {
    script
        .expect("list")
        .answer(400, Map.of())
        .send("{\"message\":\"bad field\\nERROR forged\"}")
        .end();
    assertThat(informer.status().problem().orElseThrow().message())
        .contains("bad field")
        .doesNotContain("\n");
  }

  @Test
  void bugOnTheEnginesThreadIsReportedAndEverythingIsListedAgain() {
    Call watch = script.sync(widget("a", 1));
    AtomicBoolean once = new AtomicBoolean(true);
    Store store = ((CachedInformer<?>) informer).lifecycle().watches().get(0).store();
    store.attach(
        atOnce -> {
          if (once.getAndSet(false)) {
            throw new OutOfMemoryError("on purpose");
          }
          return new Index(object -> List.of()).begin(atOnce);
        });
    watch.event("MODIFIED", widget("a", 11));
    assertThat(logs.with("Unexpected failure")).hasSize(1);
    assertThat(informer.status().state()).isEqualTo(InformerState.STALE);

    script.expect("list").list(11, widget("a", 11));
    script.expect("watch from 11").open();
    assertThat(cached()).containsExactly("a=11");
  }
}
