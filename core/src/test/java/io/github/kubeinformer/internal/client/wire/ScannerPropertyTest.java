package io.github.kubeinformer.internal.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Compares the scanner with Jackson's tree, on objects written in every way that JSON allows. */
class ScannerPropertyTest {

  private static final JsonMapper JSON = JsonMapper.shared();
  private static final List<String> KEYS =
      List.of(
          "metadata",
          "managedFields",
          "name",
          "kind",
          "items",
          "object",
          "type",
          "uid",
          "spec",
          "");
  private static final int[] CHARACTERS = "ab \"\\/{}[],:\n\t\0é漢😀\u2028".codePoints().toArray();

  @Property(tries = 400, seed = "1")
  void storeGivesBackWhatTheServerSentLessManagedFields(
      @ForAll long seed, @ForAll Content content, @ForAll boolean asList) {
    Random random = new Random(seed);
    List<ObjectNode> sent =
        Stream.generate(() -> object(random)).limit(random.nextInt(14)).toList();
    List<ScannedObject> scanned =
        asList ? readAsList(sent, content, random) : readAsEvents(sent, content, random);

    assertThat(scanned).hasSameSizeAs(sent);
    Store store = new Store(false);
    for (int i = 0; i < sent.size(); i++) {
      JsonNode metadata = sent.get(i).get("metadata");
      ScannedObject object = scanned.get(i);
      assertThat(object.key())
          .isEqualTo(
              new ResourceKey(
                  metadata.path("namespace").asString(""), metadata.get("name").asString()));
      assertThat(object.uid()).isEqualTo(metadata.get("uid").asString());
      assertThat(object.version()).isEqualTo(metadata.get("resourceVersion").asString());
      store.put(object);
      assertThat(JSON.readTree(store.get(object.key()).json()))
          .isEqualTo(expected(sent.get(i), content));
    }
  }

  @Property(tries = 40, seed = "2")
  void listCutOffAtAnyByteIsRefused(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] bytes =
        write(list(List.of(object(random), object(random))), random).strip().getBytes(UTF_8);
    for (int cut = 0; cut < bytes.length; cut++) {
      ListReader reader =
          new ListReader(
              assembler(Content.WHOLE),
              item -> assertThat(JSON.readTree(item.json()).has("metadata")).isTrue(),
              token -> {});
      reader.feed(bytes, 0, cut);
      assertThatThrownBy(reader::finish).isInstanceOf(MalformedResponseException.class);
    }
  }

  @Property(tries = 3000, seed = "3")
  void damagedBytesAreRefusedOrPassedButNeverCrash(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] bytes = write(list(List.of(object(random))), random).getBytes(UTF_8);
    byte[] damage = "{}[]\",:\\<0n".getBytes(UTF_8);
    bytes[random.nextInt(bytes.length)] = damage[random.nextInt(damage.length)];
    ListReader reader = new ListReader(assembler(Content.WHOLE), item -> {}, token -> {});
    Throwable ours =
        catchThrowable(
            () -> {
              reader.feed(bytes, 0, bytes.length);
              reader.finish();
            });
    if (ours != null) {
      assertThat(ours).isInstanceOf(MalformedResponseException.class);
    } else {
      // Only the spelling of numbers, literals and escapes is left for a reader to find.
      Throwable theirs = catchThrowable(() -> JSON.readTree(bytes));
      assertThat(
              theirs == null
                  || theirs
                      .getMessage()
                      .matches(
                          "(?is).*(token|escape|numeric|UTF-8|hex|surrogate|character"
                              + " \\('[a-zE+.-]').*"))
          .as("%s", theirs)
          .isTrue();
    }
  }

  private static JsonNode expected(ObjectNode sent, Content content) {
    if (content == Content.CLUSTER_API_KUBECONFIGS) {
      // No generated object has the name and label of a kubeconfig.
      return sent.objectNode();
    }
    ObjectNode expected = sent.deepCopy();
    if (!content.hasManagedFields()) {
      ((ObjectNode) expected.get("metadata")).remove("managedFields");
    }
    if (content.isMetadataOnly()) {
      return expected
          .retain("metadata")
          .put("apiVersion", "meta.k8s.io/v1")
          .put("kind", "PartialObjectMetadata");
    }
    return expected
        .put("apiVersion", sent.path("apiVersion").asString("v1"))
        .put("kind", sent.path("kind").asString("Thing"));
  }

  private static List<ScannedObject> readAsList(
      List<ObjectNode> items, Content content, Random random) {
    List<ScannedObject> scanned = new ArrayList<>();
    ListReader reader = new ListReader(assembler(content), scanned::add, token -> {});
    inChunks(write(list(items), random), random, chunk -> reader.feed(chunk, 1, chunk.length));
    assertThat(reader.finish()).isEqualTo(new ListReader.Page("77", "next\"page"));
    return scanned;
  }

  private static List<ScannedObject> readAsEvents(
      List<ObjectNode> objects, Content content, Random random) {
    List<ScannedObject> scanned = new ArrayList<>();
    EventReader reader =
        new EventReader(
            assembler(content),
            (type, object) -> {
              assertThat(type).isEqualTo("MODIFIED");
              scanned.add(object);
            });
    String events =
        objects.stream()
            .map(
                object ->
                    write(
                        JSON.createObjectNode().put("type", "MODIFIED").set("object", object),
                        random))
            .collect(Collectors.joining());
    inChunks(events, random, chunk -> reader.feed(chunk, 1, chunk.length));
    assertThat(reader.isBetweenEvents()).isTrue();
    return scanned;
  }

  private static ObjectAssembler assembler(Content content) {
    return new ObjectAssembler("v1", "Thing", content);
  }

  /** Each chunk has one stray byte in front, so that offsets are exercised. */
  private static void inChunks(String text, Random random, Consumer<byte[]> reader) {
    byte[] bytes = ("!" + text).getBytes(UTF_8);
    int longest = 1 << random.nextInt(10);
    for (int at = 1; at < bytes.length; ) {
      int end = Math.min(bytes.length, at + 1 + random.nextInt(longest));
      reader.accept(Arrays.copyOfRange(bytes, at - 1, end));
      at = end;
    }
  }

  private static ObjectNode list(List<ObjectNode> items) {
    ObjectNode list = JSON.createObjectNode();
    list.putObject("metadata").put("resourceVersion", "77").put("continue", "next\"page");
    list.putArray("items").addAll(items);
    return list;
  }

  private static ObjectNode object(Random random) {
    ObjectNode object = members(random, 3);
    object.remove("kind");
    if (random.nextBoolean()) {
      object.put("kind", "K" + text(random)).put("apiVersion", "g/" + text(random));
    }
    ObjectNode metadata =
        members(random, 2)
            .put("name", "n" + text(random))
            .put("uid", text(random))
            .put("resourceVersion", "" + random.nextInt(1 << 30));
    if (random.nextBoolean()) {
      metadata.put("namespace", text(random)).set("managedFields", value(random, 3));
    }
    return object.set("metadata", metadata);
  }

  private static ObjectNode members(Random random, int depth) {
    ObjectNode object = JSON.createObjectNode();
    for (int i = random.nextInt(4); i > 0; i--) {
      object.set(
          random.nextBoolean() ? KEYS.get(random.nextInt(KEYS.size())) : text(random),
          value(random, depth - 1));
    }
    return object;
  }

  private static JsonNode value(Random random, int depth) {
    return switch (random.nextInt(depth > 0 ? 5 : 2)) {
      case 0 ->
          JSON.readTree(
              List.of("null", "true", "false", "0", "-12", "1.5E+30", "2e-3")
                  .get(random.nextInt(7)));
      case 1 -> JSON.getNodeFactory().stringNode(text(random));
      case 2 ->
          JSON.createArrayNode()
              .addAll(
                  Stream.generate(() -> value(random, depth - 1))
                      .limit(random.nextInt(4))
                      .toList());
      default -> members(random, depth);
    };
  }

  private static String text(Random random) {
    int[] chosen =
        random.ints(random.nextInt(6), 0, CHARACTERS.length).map(i -> CHARACTERS[i]).toArray();
    return new String(chosen, 0, chosen.length);
  }

  /** Writes with random key order, escapes and white space. */
  private static String write(JsonNode node, Random random) {
    String json;
    if (node.isObject()) {
      List<String> members = new ArrayList<>();
      node.forEachEntry(
          (key, value) ->
              members.add(
                  space(random) + quote(key, random) + space(random) + ":" + write(value, random)));
      Collections.shuffle(members, random);
      json = "{" + String.join(",", members) + space(random) + "}";
    } else if (node.isArray()) {
      json =
          "["
              + node.valueStream()
                  .map(value -> write(value, random))
                  .collect(Collectors.joining(","))
              + space(random)
              + "]";
    } else {
      json = node.isString() ? quote(node.asString(), random) : node.toString();
    }
    return space(random) + json + space(random);
  }

  private static String quote(String text, Random random) {
    StringBuilder out = new StringBuilder("\"");
    for (int c : text.codePoints().toArray()) {
      if (c < ' ' || random.nextInt(12) == 0) {
        Character.toString(c).chars().forEach(unit -> out.append("\\u%04x".formatted(unit)));
      } else {
        out.append(c == '"' || c == '\\' ? "\\" : "").appendCodePoint(c);
      }
    }
    return out.append('"').toString();
  }

  private static String space(Random random) {
    return List.of("", "", "", " ", "\r\n\t").get(random.nextInt(5));
  }
}
