package io.github.kubeinformer.internal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * What counts as a difference. Two runs within one second, which a real test cannot be made to
 * have, are written out here.
 */
class DifferencesTest {
  private static final long NOW = Instant.now().getEpochSecond();

  /** The states are those of one object, which ends in the last. */
  private static Recording run(String... states) {
    Recording run = new Recording();
    List<Recording.State> all =
        Stream.of(states)
            .map(
                text -> {
                  ObjectNode json =
                      (ObjectNode) JsonMapper.shared().readTree("{" + text.replace('`', '"') + "}");
                  json.withObjectProperty("metadata").put("uid", "1");
                  return new Recording.State(
                      new ObjectName("local", "orders", "Order", "shop", "cart"), json);
                })
            .toList();
    all.forEach(run::saw);
    run.endStep(List.of(all.get(all.size() - 1)), List.of());
    return run;
  }

  private static List<String> between(String first, String second, String... faulty) {
    return Differences.of(new Baseline(run(first), run(second)), run(faulty), true);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "`2031-05-06T10:11:1%dZ`",
        "`at 10:11:1%d.5`",
        "`Tue, 6 May 2031 10:11:1%d GMT`",
        "`backup-2031050610111%d`",
        "`2031-05-06 10:1%d`",
        "EPOCH%d",
        "EPOCH%d000",
        "`EPOCH%d`"
      })
  void timeOnWhichBothCleanRunsAgreeIsStillATime(String form) {
    String field = "`at`: " + form.replace("EPOCH", Long.toString(NOW / 10));
    assertThat(
            between(field.formatted(1), field.formatted(1), field.formatted(2), field.formatted(3)))
        .isEmpty();
  }

  @Test
  void largeNumberIsNoTime() {
    assertThat(between("`n`: 4000000001", "`n`: 4000000001", "`n`: 4000000002")).hasSize(1);
  }

  @Test
  void orderOfAListAndNumberOfGenerationsDoNotCount() {
    String clean =
        "`metadata`: {`generation`: 1}, `observedGeneration`: 1, `l`: [{`type`: `a`, `v`: 1},"
            + " {`type`: `b`, `v`: 2}]";
    assertThat(
            between(
                clean,
                clean,
                "`metadata`: {`generation`: 3}, `observedGeneration`: 3, `l`: [{`type`: `b`, `v`:"
                    + " 2}, {`type`: `a`, `v`: 1}]"))
        .isEmpty();
    assertThat(
            between(
                clean,
                clean,
                "`metadata`: {`generation`: 3}, `observedGeneration`: 1, `l`: [{`type`: `b`, `v`:"
                    + " 1}, {`type`: `a`, `v`: 2}]"))
        .hasSize(3);
  }

  @Test
  void listIsShownItemByItem() {
    String clean = "`l`: [`a`, `b`, `c`, `d`]";
    assertThat(between(clean, clean, "`l`: [`a`, `c`, `d`, `d`, `e`]"))
        .containsExactly(
            "Order shop/cart: l[] lacks 'b'.",
            "Order shop/cart: l[] has 'd' 2 times, and once with no fault.",
            "Order shop/cart: l[] has 'e', and with no fault it does not.");
  }

  @Test
  void entriesOfASharedListAreToldApart() {
    String entry = "{`controllerName`: `%s`, `parentRef`: {`name`: `%s`}, `ok`: %s}";
    String clean =
        "`l`: [%s, %s, %s]"
            .formatted(
                entry.formatted("us", "a", true),
                entry.formatted("us", "b", false),
                entry.formatted("them", "a", true));
    String faulty =
        "`l`: [%s, %s]"
            .formatted(entry.formatted("us", "a", false), entry.formatted("us", "b", true));
    assertThat(between(clean, clean, faulty))
        .containsExactly(
            "Order shop/cart: l[them a] is missing.",
            "Order shop/cart: l[us a].ok is 'false', and 'true' with no fault.",
            "Order shop/cart: l[us b].ok is 'true', and 'false' with no fault.");
  }

  @Test
  void madeUpKeyHidesNoSteadyNeighbour() {
    assertThat(between("`m`: {`x`: 1, `k`: 1}", "`m`: {`y`: 1, `k`: 1}", "`m`: {`z`: 1, `k`: 2}"))
        .containsExactly("Order shop/cart: m.k is '2', and '1' with no fault.");
  }

  @Test
  void madeUpValueMustBeThereAndBeMadeOnce() {
    String first = "`id`: `aaaaaaaaaaaa`";
    String second = "`id`: `bbbbbbbbbbbb`";
    assertThat(between(first, second, "`id`: `pending`", "`id`: `cccccccccccc`")).isEmpty();
    assertThat(between(first, second, "")).singleElement().asString().contains("id is not set");
    assertThat(between(first, second, "`id`: `cccccccccccc`", "`id`: `dddddddddddd`"))
        .singleElement()
        .asString()
        .contains("id changed again");
  }

  @Test
  void copiesOfAMadeUpValueMustAgree() {
    String form = "`a`: `password%d`, `b`: `password%d`";
    assertThat(between(form.formatted(1, 1), form.formatted(2, 2), form.formatted(3, 3))).isEmpty();
    assertThat(between(form.formatted(1, 1), form.formatted(2, 2), form.formatted(3, 4)))
        .containsExactly(
            "These differ, and with no fault they are equal: a of Order shop/cart, b of Order"
                + " shop/cart.");
  }

  @Test
  void faultMayLeaveTheTimeOfAnErrorButNotLoseATimeOrADeletion() {
    String time = "`%s`: `2031-05-06T10:11:12Z`";
    String error = time.formatted("lastError");
    assertThat(between("", "", error)).isEmpty();
    assertThat(between("", "", error.replace("Z", "+02:00"))).isEmpty();
    assertThat(between("", "", "`spec`: {" + time.formatted("restartedAt") + "}")).hasSize(1);
    assertThat(between(error, error, ""))
        .containsExactly("Order shop/cart: lastError is not set, and '<time>' with no fault.");
    assertThat(between("", "", "`metadata`: {" + time.formatted("deletionTimestamp") + "}"))
        .hasSize(1);
  }
}
