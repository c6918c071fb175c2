package io.github.kubeinformer.internal.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Wire;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectAssemblerTest {

  private static final int LIMIT = 16 * 1024 * 1024;

  private static String sized(int bytes) {
    String shell = Wire.json("{'data':'','metadata':{'name':'big'}}");
    return shell.replace("\"\"", "\"" + "x".repeat(bytes - shell.length()) + "\"");
  }

  private static String nested(int levels) {
    return Wire.json(
        "{'data':%s%s,'metadata':{'name':'deep'}}", "[".repeat(levels - 1), "]".repeat(levels - 1));
  }

  @Test
  void objectOver16MiBIsRefusedByNameEvenIfTheNameComesLast() {
    assertThat(Wire.scan(sized(LIMIT)).refusal()).isNull();
    ScannedObject refused = Wire.scan(sized(LIMIT + 1));
    assertThat(refused.refusal()).isEqualTo("is larger than 16 MiB");
    assertThat(refused.key().name()).isEqualTo("big");
    assertThat(refused.json()).isEmpty();
  }

  @Test
  void objectDeeperThan1000LevelsIsRefusedByName() {
    assertThat(Wire.scan(nested(1000)).refusal()).isNull();
    assertThat(Wire.scan(nested(1001)).refusal()).isEqualTo("is nested deeper than 1,000 levels");
    assertThat(Wire.scan(nested(200_000)).key().name()).isEqualTo("deep");
  }

  @Test
  void objectAtTheDepthLimitCanBeRead() {
    Store store = new Store(false);
    store.put(Wire.scan(nested(1000)));
    Decoder<GenericKubernetesResource> decoder =
        new Decoder<>("x", GenericKubernetesResource.class, Wire.BINDING, new VirtualTimer());
    assertThat(decoder.decode(store.snapshot().get(0)).getAdditionalProperties())
        .containsOnlyKeys("data");
  }

  @Test
  void hugeObjectsPassInBoundedMemory() throws Exception {
    try (Jvm jvm = new Jvm(Huge.class, "64m", List.of())) {
      jvm.awaitSuccess();
      assertThat(jvm.output())
          .contains("huge is larger than 16 MiB", "an object that goes on past 128 MiB, 'huge'");
    }
  }

  static class Huge {
    public static void main(String[] arguments) {
      EventReader reader =
          new EventReader(
              new ObjectAssembler("v1", "Thing", Content.WHOLE),
              (type, object) -> System.out.println(object.key() + " " + object.refusal()));
      Consumer<String> feed = text -> reader.feed(text.getBytes(UTF_8), 0, text.length());
      String mebibyte = "x".repeat(1 << 20);
      for (int mebibytes : new int[] {100, 200}) {
        feed.accept(Wire.json("{'type':'ADDED','object':{'metadata':{'name':'huge'},'data':'"));
        try {
          IntStream.range(0, mebibytes).forEach(i -> feed.accept(mebibyte));
          feed.accept("\"}}");
        } catch (MalformedResponseException endless) {
          System.out.println(endless.getMessage());
        }
      }
    }
  }

  @Test
  void objectHasTheSameBytesFromAListAsFromAWatch() {
    assertThat(
            Wire.scan(
                    Wire.json(
                        "{'kind':'Widget','apiVersion':'acme.test/v1','metadata':{'name':'a'}}"))
                .json())
        .isEqualTo(Wire.scan(Wire.json("{'metadata':{'name':'a'}}")).json());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'generation':2",
        "'generation':1,'labels':{'a':'b'}",
        "'generation':1,'annotations':{'a':'b'}",
        "'generation':1,'ownerReferences':[{'uid':'x'}]",
        "'generation':1,'finalizers':['f']",
        "'generation':1,'deletionTimestamp':'t'"
      })
  void intentCoversEachFieldThatIsNotStatus(String members) {
    assertThat(intent(members, 0))
        .isNotEqualTo(intent("'generation':1", 0))
        .isEqualTo(intent("'resourceVersion':'9'," + members, 5))
        .isNotZero();
  }

  @Test
  void kindWithNoGenerationHasNoIntent() {
    assertThat(intent("'labels':{'a':'b'}", 0)).isZero();
  }

  private static long intent(String metadata, int status) {
    return Wire.scan(Wire.json("{'metadata':{'name':'a'," + metadata + "},'status':%d}", status))
        .intent();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{}",
        "[]",
        "<html>Bad gateway</html>",
        "{'kind':'Status','metadata':{'resourceVersion':'1'}}",
        "{'items':[]}",
        "{'items':{},'metadata':{'resourceVersion':'1'}}"
      })
  void nothingButAListPassesForAnEmptyOne(String body) {
    ListReader reader =
        new ListReader(new ObjectAssembler("v1", "Thing", Content.WHOLE), item -> {}, token -> {});
    assertThatThrownBy(
            () -> {
              reader.feed(Wire.json(body).getBytes(UTF_8), 0, body.length());
              reader.finish();
            })
        .isInstanceOf(MalformedResponseException.class);
  }
}
