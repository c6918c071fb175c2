package io.github.kubeinformer.internal.reconcile.children;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Wire;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Whether an apply would change nothing, by the fields that the server says we own. */
class FieldSetTest {

  private static JsonNode json(String text) {
    return JsonMapper.shared().readTree(Wire.json(text));
  }

  private static String portsOwned(String... keys) {
    return Stream.of(keys)
        .map(key -> "'k:" + key.replace("'", "\\'") + "':{'.':{},'f:port':{}}")
        .collect(Collectors.joining(",", "{", "}"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          the same value          | {'f:a':{}}          | {'a':1}       | {'a':1}             | true
          another's field         | {'f:a':{}}          | {'a':1}       | {'a':1,'b':2}       | true
          a changed value         | {'f:a':{}}          | {'a':1}       | {'a':2}             | false
          a field that we dropped | {'f:a':{},'f:b':{}} | {'a':1}       | {'a':1,'b':2}       | false
          a field that we lost    | {'f:a':{}}          | {'a':1,'b':2} | {'a':1,'b':2}       | false
          a whole value, widened  | {'f:a':{}}          | {'a':{'x':1}} | {'a':{'x':1,'y':2}} | false
          """)
  void fields(String name, String owned, String wanted, String actual, boolean holds) {
    assertThat(new FieldSet(json(owned)).holds(json(wanted), json(actual))).isEqualTo(holds);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a default in the key   | [{'port':1},{'port':2}] | [{'port':1,'protocol':'TCP'},{'port':2,'protocol':'TCP'}] | true
          another's item between | [{'port':1},{'port':2}] | [{'port':1},{'port':9},{'port':2}]                        | true
          another order          | [{'port':2},{'port':1}] | [{'port':1},{'port':2}]                                   | false
          a missing item         | [{'port':1},{'port':2}] | [{'port':1}]                                              | false
          """)
  void itemsOfAKeyedList(String name, String wanted, String actual, boolean holds) {
    JsonNode owned = json(portsOwned("{'port':1,'protocol':'TCP'}", "{'port':2,'protocol':'TCP'}"));

    assertThat(new FieldSet(owned).holds(json(wanted), json(actual))).isEqualTo(holds);
  }
}
