package io.github.kubeinformer.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreTest {

  private final Store store = new Store(false);
  private final List<String> heard = new ArrayList<>();

  @BeforeEach
  void listen() {
    store.listen(
        (changes, cause) ->
            changes.forEach(
                change ->
                    heard.add(
                        (change.deleted() ? "-" : change.before() == null ? "+" : "~")
                            + change.key().name())),
        Map.of(),
        EventCause.INITIAL);
  }

  private void relist(String... objects) {
    Store.Staging staging = store.stage();
    Stream.of(objects).map(Wire::scan).forEach(staging::add);
    heard.clear();
    staging.publish();
  }

  private static ResourceKey key(String name) {
    return new ResourceKey("ns", name);
  }

  @Test
  void relistDeliversOnlyDifferencesAndKeepsUnchangedBytes() {
    relist(
        Wire.widget("same", 1),
        Wire.widget("changed", 2),
        Wire.widget("gone", 3),
        Wire.widget("reborn", 4));
    StoredObject same = store.get(key("same"));

    relist(
        Wire.widget("same", 1),
        Wire.widget("changed", 5),
        Wire.widget("new", 6),
        Wire.widget("reborn", "another", 7, 1, 1, 1));

    assertThat(heard)
        .containsExactlyInAnyOrder("~changed", "-gone", "+new", "-reborn", "+reborn")
        .containsSubsequence("-reborn", "+reborn");
    assertThat(store.get(key("same"))).isSameAs(same);
  }

  @Test
  void relistFindsOtherContentUnderTheSameVersionButNotAnotherKeyOrder() {
    relist(
        Wire.widget("a", "u", 1, 1, 1, 0),
        Wire.json(
            "{'x':1,'metadata':{'namespace':'ns','name':'b','uid':'u','resourceVersion':'2'}}"));
    relist(
        Wire.widget("a", "u", 1, 1, 2, 0),
        Wire.json(
            "{'metadata':{'name':'b','namespace':'ns','uid':'u','resourceVersion':'2'},'x':1}"));
    assertThat(heard).containsExactly("~a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          [{'kind':'A','uid':'U1','controller':true}] | U1
          [{'uid':'U1'},{'uid':'U2'}]                 | U1 U2
          [{'kind':'A'},{'uid':'U2'}]                 | U2
          [ { 'uid' : 'U1' } ]                        | U1
          [{'name':'uid','uid':'plain'}]              | plain
          [{'uid':'ABCDEF00-0000-0000-0000-000000000000'}] | ABCDEF00-0000-0000-0000-000000000000
          [{'uid':'00000000-0000-0000-0000-000000000000'}] | 00000000-0000-0000-0000-000000000000
          [{'uid':'00000000-0000-0000-0000-000000000001'}] | 00000000-0000-0000-0000-000000000001
          [{'kind':'A'}]                              | ""
          []                                          | ""
          null                                        | ""
          """)
  void ownersAreGivenAsTheyWereWritten(String references, String uids) {
    String prefix = "7d3c1f2e-0b9a-4c55-8e11-00000000000";
    store.put(
        Wire.scan(
            Wire.json(
                "{'metadata':{'namespace':'ns','name':'a','ownerReferences':%s}}",
                Wire.json(references).replace("U", prefix))));

    assertThat(String.join(" ", store.get(key("a")).ownerUids()))
        .isEqualTo(uids.replace("U", prefix));
  }

  @Test
  void eventForACachedVersionChangesNothing() {
    store.put(Wire.scan(Wire.widget("a", 1)));
    store.put(Wire.scan(Wire.widget("a", 1)));
    store.remove(Wire.scan(Wire.widget("stranger", 2)));
    assertThat(heard).containsExactly("+a");
  }

  @Test
  void noReaderSeesHalfARelistAndIndexesNeverDisagree() {
    Index bySize = new Index(FieldPath.parse("spec.size")::values);
    Projection<Integer> sizes = sizes();
    store.attach(bySize);
    store.attach(sizes);
    IntConsumer round =
        version ->
            relist(
                IntStream.range(0, 50)
                    .mapToObj(i -> Wire.widget("w" + i, version))
                    .toArray(String[]::new));
    round.accept(1);

    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(() -> IntStream.rangeClosed(2, 150).forEach(round));
    while (!writer.isDone()) {
      assertThat(
              store.snapshot().stream()
                  .flatMap(object -> FieldPath.parse("spec.size").values(object).stream())
                  .distinct())
          .hasSize(1);
      assertThat(IntStream.range(0, 50).mapToObj(i -> sizes.values().get(key("w" + i))).toList())
          .isSorted();
      assertThat(
              store.consistently(
                  () ->
                      Set.copyOf(
                          bySize.keys(
                              FieldPath.parse("spec.size").values(store.get(key("w0"))).get(0)))))
          .hasSize(50);
    }
    writer.join();
    assertThat(bySize.keys("149")).isEmpty();
  }

  @Test
  void lockFreeReaderOfAViewSeesNoPartOfARelistUntilItIsWhole() {
    Projection<Integer> sizes = sizes();
    store.attach(sizes);
    relist(Wire.widget("a", 1), Wire.widget("b", 1));
    List<Change> changes = store.snapshot().stream().map(Change::gone).toList();
    List<Integer> seenMeanwhile = new ArrayList<>();

    StoreIndex.Update update = sizes.begin(true);
    changes.forEach(change -> update.add(change, SharedBinding.NONE));
    update.commit(change -> seenMeanwhile.add(sizes.values().size()));

    assertThat(seenMeanwhile).containsExactly(2, 2);
    assertThat(sizes.values()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void indexThatIsFilledDuringWritesEndsUpRight(boolean remembering) {
    relist(Wire.widget("changes", 1), Wire.widget("goes", 1), Wire.widget("stays", 1));
    AtomicBoolean first = new AtomicBoolean(true);
    Function<StoredObject, Collection<String>> values =
        object -> {
          if (first.getAndSet(false)) {
            store.put(Wire.scan(Wire.widget("changes", 2)));
            store.remove(Wire.scan(Wire.widget("goes", 3)));
          }
          return FieldPath.parse("spec.size").values(object);
        };
    Index index =
        remembering ? new Index((object, binding) -> values.apply(object)) : new Index(values);
    store.attach(index);
    store.fill(index);
    assertThat(index.keys("1")).containsExactly(key("stays"));
    assertThat(index.keys("2")).containsExactly(key("changes"));
  }

  @Test
  void fillingAnIndexLetsGoOfTheLockBeforeItHasAllObjects() {
    relist(IntStream.range(0, 500).mapToObj(i -> Wire.widget("w" + i, 1)).toArray(String[]::new));
    List<Integer> underOneLock = new ArrayList<>();

    store.fill(
        atOnce ->
            new StoreIndex.Update() {
              private int added;

              @Override
              public void add(Change change, SharedBinding binding) {
                added++;
              }

              @Override
              public void commit(Predicate<Change> applies) {
                underOneLock.add(added);
              }
            });

    assertThat(underOneLock).allMatch(count -> count < 100);
    assertThat(underOneLock.stream().mapToInt(Integer::intValue).sum()).isEqualTo(500);
  }

  @Test
  void whatIsAttachedDuringAWriteStillGetsIt() {
    Index late = new Index((object, binding) -> List.of("all"));
    store.attach(
        new Index(
            (object, binding) -> {
              store.attach(late);
              store.fill(late);
              return List.of();
            }));
    store.put(Wire.scan(Wire.widget("a", 1)));
    assertThat(late.keys("all")).containsExactly(key("a"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void secretsStayOutOfDictionaries(boolean secrets) {
    Store filled = new Store(secrets);
    IntStream.range(0, 20).forEach(i -> filled.put(Wire.scan(Wire.widget("w" + i, 1))));
    assertThat(dictionary(filled.get(key("w19"))).isEmpty()).isEqualTo(secrets);
  }

  @Test
  void dictionaryIsRenewedWhenTheObjectsChangeCharacter() {
    for (String workload : List.of("first", "second")) {
      String text =
          new Random(workload.hashCode())
              .ints(200)
              .mapToObj(Integer::toString)
              .collect(Collectors.joining("", "\"" + workload, "\""));
      IntStream.range(0, 1100)
          .forEach(i -> store.put(Wire.scan(Wire.widget("w", workload, i, 1, text, 0))));
      assertThat(dictionary(store.get(key("w")))).contains(text);
    }
  }

  private static String sibling(String name, int version, int family) {
    return Wire.json(
        "{'metadata':{'namespace':'ns','name':'%s','generateName':'job-','resourceVersion':'%d'},'spec':{'size':'%s'}}",
        name,
        version,
        new Random(family).ints(100).mapToObj(Integer::toString).collect(Collectors.joining()));
  }

  private static StoredObject put(Store into, String json) {
    ScannedObject scanned = Wire.scan(json);
    into.put(scanned);
    StoredObject stored = into.get(scanned.key());
    assertThat(stored.json()).isEqualTo(scanned.json());
    return stored;
  }

  @Test
  void siblingsAreStoredAsTheirDifferenceFromOneModelForAsLongAsTheyAreLikeIt() {
    StoredObject model = put(store, sibling("a", 1, 1));
    assertThat(put(store, sibling("a", 2, 1)).model()).as("is not its own model").isNull();
    store.remove(Wire.scan(sibling("a", 3, 1)));
    assertThat(put(store, sibling("b", 4, 1)).storedBytes()).isLessThan(model.storedBytes() / 5);
    assertThat(put(store, sibling("b", 5, 1)).model()).isSameAs(model);

    StoredObject unlike = put(store, sibling("c", 6, 2));
    assertThat(unlike.model()).isNull();
    assertThat(put(store, sibling("d", 7, 2)).model()).isSameAs(unlike);
  }

  @Test
  void onlySoManyModelsAreRememberedButAnObjectKeepsItsOwn() {
    StoredObject model = put(store, sibling("a", 1, 1));
    put(store, sibling("b", 2, 1));
    IntStream.range(0, 256)
        .forEach(i -> put(store, sibling("x" + i, 3, 3).replace("job-", "other" + i)));
    assertThat(put(store, sibling("b", 4, 1)).model()).isSameAs(model);
    assertThat(put(store, sibling("c", 5, 1)).model()).isNull();
  }

  @Test
  void secretIsNobodysModel() {
    Store secrets = new Store(true);
    put(secrets, sibling("a", 1, 1));
    assertThat(put(secrets, sibling("b", 2, 1)).model()).isNull();
  }

  private static String dictionary(StoredObject object) {
    return new String(
        (byte[]) org.springframework.test.util.ReflectionTestUtils.getField(object, "dictionary"),
        UTF_8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          spec.nodeName                                  | n1
          {.spec.nodeName}                               | n1
          $.spec.nodeName                                | n1
          spec.containers.image                          | a,b
          .spec.containers[*].ports[].port               | 80,81
          spec.on                                        | true
          spec.nothing                                   | ``
          spec.missing.deeper                            | ``
          spec                                           | ``
          metadata.labels.app.kubernetes.io/name         | cart
          metadata.labels['app.kubernetes.io/name']      | cart
          metadata.labels.app\\.kubernetes\\.io/name     | cart
          """)
  void fieldPathIsReadFromTheBytes(String path, String values) {
    store.put(
        Wire.scan(
            Wire.json(
                "{'spec':{'x':{'nodeName':'no'},'containers':[{'image':'a','ports':[{'port':80},{'port':81}]},{'image':'b'}],'nodeName':'n1','on':true,'nothing':null},'metadata':{'name':'p','labels':{'app.kubernetes.io/name':'cart'}}}")));
    assertThat(String.join(",", FieldPath.parse(path).values(store.snapshot().get(0))))
        .isEqualTo(values);
  }

  @ParameterizedTest
  @ValueSource(ints = {32_000, 33_000, 600_000})
  void objectThatIsKeptInPiecesComesBackWhole(int bytes) {
    Store pieces = new Store(false);
    String json = Wire.widget("large", "uid", 1, 1, '"' + Samples.noise(1, bytes) + '"', 0);

    pieces.put(Wire.scan(json));

    StoredObject stored = pieces.snapshot().get(0);
    assertThat(stored.tree().path("spec")).isEqualTo(Wire.MAPPER.readTree(json).path("spec"));
    assertThat(stored.storedBytes()).isBetween(bytes, bytes + bytes / 8);
  }

  private static Projection<Integer> sizes() {
    Decoder<Widget> decoder = Wire.decoder();
    return new Projection<>(
        (object, binding) -> Computed.of(decoder.decode(object).getSpec().size()));
  }
}
