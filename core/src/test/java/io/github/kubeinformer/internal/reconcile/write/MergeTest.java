package io.github.kubeinformer.internal.reconcile.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Wire;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class MergeTest {

  private static JsonNode json(String text) {
    return JsonMapper.shared().readTree(Wire.json(text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'a':1,'x':1}                     | {'a':1}           | {}                | {'x':1}
          [{'a':1,'x':1},{'a':2,'x':2}]     | [{'a':1},{'a':2}] | [{'a':2}]         | [{'a':2,'x':2}]
          [{'a':1,'x':1},{'a':2,'x':2}]     | [{'a':1},{'a':2}] | [{'a':1},{'a':3}] | [{'a':1,'x':1},{'a':3,'x':2}]
          [{'name':'a','type':'A','x':1}] | [{'name':'a','type':'A'}] | [{'name':'a','type':'B'}] | [{'name':'a','type':'B','x':1}]
          [{'name':'a','x':1}]              | [{'name':'a'}]    | [{'name':'b'}]    | [{'name':'b'}]
          ['c','a','b']                     | ['a','b','c']     | ['a','c']         | ['a','c']
          [{'a':2,'x':2},{'a':1,'x':1}]     | [{'a':1},{'a':2}] | [{'a':1}]         | [{'a':1,'x':1}]
          [{'b':2,'x':2},{'a':1,'x':1}]     | [{'a':1,'b':0},{'a':0,'b':2}] | [{'a':1,'b':0}] | [{'a':1,'x':1}]
          [{'a':1},{'a':2,'x':1},{'a':2,'x':2}] | [{'a':1},{'a':2},{'a':2}] | [{'a':2},{'a':2}] | [{'a':2,'x':1},{'a':2,'x':2}]
          [{'a':2,'x':1},{'a':2,'x':2}]     | [{'a':2},{'a':2}] | [{'a':3},{'a':2}] | [{'a':3,'x':1},{'a':2,'x':2}]
          [{'a':1,'b':1,'x':1}]             | [{'a':1,'b':1}]   | [{'a':5,'b':5},{'a':1,'b':2}] | [{'a':5,'b':5},{'a':1,'b':2,'x':1}]
          {'a':1}                           | {'a':1,'n':0}     | {'n':0}           | {}
          """)
  void editKeepsUnknownFieldsWithTheirOwnItem(
      String stored, String before, String after, String expected) {
    assertThat(Merge.edit(json(stored), json(before), json(after))).isEqualTo(json(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'a':1,'b':1}        | {'b':1}              | {'a':1,'b':2}                     | {'b':2}
          [{'type':'a','v':1}] | [{'type':'a','v':2}] | [{'type':'b'},{'type':'a','v':1}] | [{'type':'b'},{'type':'a','v':2}]
          [{'type':'a','v':1}] | [{'type':'a','v':2}] | [{'type':'a','v':3}]              |
          {'a':1}              | {}                   | {'a':2}                           |
          [{'controllerName':'a','v':1}] | [] | [{'controllerName':'a','v':1},{'controllerName':'b'}] | [{'controllerName':'b'}]
          [] | [{'controllerName':'a','parentRef':1},{'controllerName':'a','parentRef':2}] | [{'controllerName':'b','parentRef':1}] | [{'controllerName':'b','parentRef':1},{'controllerName':'a','parentRef':1},{'controllerName':'a','parentRef':2}]
          [1]                  | [1,2]                | [1,3]                             |
          """)
  void changesCombineUnlessBothAreToOneField(
      String base, String ours, String theirs, String expected) {
    assertThat(Merge.combine(json(base), json(ours), json(theirs)))
        .isEqualTo(Optional.ofNullable(expected).map(MergeTest::json));
  }
}
