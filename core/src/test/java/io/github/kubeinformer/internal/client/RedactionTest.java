package io.github.kubeinformer.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class RedactionTest {

  private static final JsonNode SENT =
      JsonMapper.shared()
          .readTree(
              Wire.json(
                  "{'metadata':{'name':'cart'},'data':{'name':'hunter2','pin':'NDI=','one':'a','file':'first"
                      + " line\\n"
                      + "second line'}}"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          Invalid value: core.Spec{A:"x: y", B:[]int{1}}: field is immutable | Invalid value: …: field is immutable
          Invalid value: {"a": {"b": 1}}: too large                          | Invalid value: …: too large
          Unsupported value: "x": supported values: "TCP"                    | Unsupported value: …: supported values: "TCP"
          .data.n: expected string, got &value.valueUnstructured{Value:12}   | .data.n: expected string, got …
          "cart" must be a word, and not "a" or hunter2                      | "cart" must be a word, and not … or …
          cannot parse second line                                           | cannot parse …
          cannot parse "first line\\nsecond"                                  | cannot parse …
          """)
  void valuesGoAndTheReasonStays(String message, String shown) {
    assertThat(new Redaction(false, List.of(SENT)).apply(message)).isEqualTo(shown);
  }

  @Test
  void secretsContentGoesAlsoIfItIsShortDecodedOrCut() {
    assertThat(new Redaction(true, List.of(SENT)).apply("pin=42, and xirst linx"))
        .isEqualTo("pin=…, and x…x");
  }
}
