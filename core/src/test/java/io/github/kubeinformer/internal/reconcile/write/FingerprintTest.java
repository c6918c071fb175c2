package io.github.kubeinformer.internal.reconcile.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Wire;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Equal fingerprints let a run skip a write, so values that differ must not share one. */
class FingerprintTest {
  private static long of(String json) {
    return Json.fingerprint(JsonMapper.shared().readTree(Wire.json(json)));
  }

  @Test
  void orderOfMembersAndWidthOfNumbersDoNotCount() {
    assertThat(of("{'a':1,'b':{'c':[1,2],'d':null}}"))
        .isEqualTo(of("{'b':{'d':null,'c':[1,2]},'a':1}"));
    assertThat(Json.fingerprint(Json.object().put("a", 1L))).isEqualTo(of("{'a':1}"));
  }

  @Test
  void everyOtherDifferenceCounts() {
    List<String> values =
        List.of(
            "null",
            "''",
            "'null'",
            "0",
            "'0'",
            "1",
            "1.5",
            "true",
            "'true'",
            "false",
            "[]",
            "{}",
            "[[]]",
            "[{}]",
            "[null]",
            "[1,2]",
            "[2,1]",
            "[[1],2]",
            "[1,[2]]",
            "['ab','c']",
            "['a','bc']",
            "'Aa'",
            "'BB'",
            "{'a':null}",
            "{'a':{}}",
            "{'':{}}",
            "{'a':'b'}",
            "{'b':'a'}",
            "{'a':1,'b':2}",
            "{'a':2,'b':1}",
            "{'a':{'b':1}}",
            "{'b':{'a':1}}",
            "{'a':{'b':1},'c':{}}",
            "{'a':{},'c':{'b':1}}");

    assertThat(values.stream().map(FingerprintTest::of)).doesNotHaveDuplicates();
    assertThat(
            IntStream.range(0, 90_000)
                .mapToLong(i -> Json.fingerprint(Json.object().put("a", i / 300).put("b", i % 300)))
                .distinct()
                .count())
        .isEqualTo(90_000);
  }
}
