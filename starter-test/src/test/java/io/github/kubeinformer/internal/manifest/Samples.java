package io.github.kubeinformer.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Manifests with what kubectl makes of them, which {@code KubectlIT} holds to be so. */
final class Samples {
  /** {@code specs} are those of its objects, as a JSON array. Each NAME is the sample's. */
  record Good(String name, byte[] bytes, String specs) {
    Good(String name, String text, String specs) {
      this(name, text.replace("NAME", name).getBytes(UTF_8), specs);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  record Bad(String name, String text, String message) {}

  private static final String HEAD =
      "apiVersion: acme.test/v1\nkind: Gadget\nmetadata: {name: NAME}\n";
  private static final String JSON =
      "{\"apiVersion\": \"acme.test/v1\", \"kind\": \"Gadget\",\n"
          + "\t\"metadata\": {\"name\": \"NAME%d\"}, \"spec\": {\"n\": %1$d}}\n";
  private static final String SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: bad}\n";

  static final List<Good> GOOD =
      List.of(
          spec(
              "truth",
              "{a: [y, Yes, ON, True, n, NO, off, 'yes', tRue]}",
              "{'a': [true, true, true, true, false, false, false, 'yes', 'tRue']}"),
          spec(
              "numbers",
              "{a: [0644, 0o17, 0x1F, -0b11, 1_000, +7, 089, 1e3, 1.50, .5, 2.0]}",
              "{'a': [420, 15, 31, -3, 1000, 7, 89, 1000, 1.5, 0.5, 2]}"),
          spec(
              "texts",
              "{a: [12:30, 2031-05-06, 1.2.3, 12e4567, =, !!str 1, !!binary aGk=, \"\\u00e9\"]}",
              "{'a': ['12:30', '2031-05-06', '1.2.3', '12e4567', '=', '1', 'hi', 'é']}"),
          spec("nothing", "{a: [~, Null, '']}", "{'a': [null, null, '']}"),
          spec(
              "keys",
              "{80: a, on: b, 0x10: c, same: 1, same: 2}",
              "{'80': 'a', 'true': 'b', '16': 'c', 'same': 2}"),
          spec(
              "merges",
              "\n  a: &a {p: 1, q: 1}\n  b: {p: 0, <<: [*a, {q: 2, r: 2}], r: 3}",
              "{'a': {'p': 1, 'q': 1}, 'b': {'p': 1, 'q': 1, 'r': 3}}"),
          spec(
              "aliases",
              "{a: [&x [1]" + ", *x".repeat(200) + "]}",
              "{'a': [[1]" + ", [1]".repeat(200) + "]}"),
          spec(
              "blocks",
              "\n  a: |\n    one\n    ---\n  b: >-\n    two\n    😀\n  c:\tthree\t# tabs",
              "{'a': 'one\\n---\\n', 'b': 'two 😀', 'c': 'three'}"),
          new Good(
              "flow",
              "{apiVersion: acme.test/v1, kind: Gadget, metadata: {name: NAME}, spec: {a: b,}}",
              "[{'a': 'b'}]"),
          new Good("stream", JSON.formatted(1) + JSON.formatted(2), "[{'n': 1}, {'n': 2}]"),
          new Good(
              "mixed",
              JSON.formatted(1) + "---\n" + HEAD + "spec: {a: b}",
              "[{'n': 1}, {'a': 'b'}]"),
          new Good(
              "gaps",
              "---\n# none\n---\n" + HEAD + "spec: {a: b}\n...\n--- # none\n",
              "[{'a': 'b'}]"),
          new Good(
              "list",
              "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": ["
                  + JSON.formatted(1)
                  + "]}",
              "[{'n': 1}]"),
          new Good(
              "typed",
              "apiVersion: acme.test/v1\n"
                  + "kind: GadgetList\n"
                  + "items: [{metadata: {name: NAME}, spec: {a: b}}]",
              "[{'a': 'b'}]"),
          new Good(
              "windows",
              "\uFEFF" + (HEAD + "spec:\n  a: |\n    b\n").replace("\n", "\r\n"),
              "[{'a': 'b\\n'}]"),
          new Good(
              "wide",
              (HEAD.replace("NAME", "wide") + "spec: {a: é}").getBytes(UTF_16),
              "[{'a': 'é'}]"));

  static final List<Bad> BAD =
      List.of(
          new Bad(
              "kindless",
              "\napiVersion: v1\nmetadata: {name: bad}",
              "line 2: In this object, kind is not set"),
          new Bad("versionless", "kind: Secret\nmetadata: {name: bad}", "apiVersion is not set"),
          new Bad("nameless", "apiVersion: v1\nkind: Secret", "metadata.name is not set"),
          new Bad("array", "- apiVersion: v1\n  kind: Secret", "line 1: This is not an object"),
          new Bad(
              "indented", SECRET + "stringData:\n  a: b\n c: hunter2", "line 6: This is not valid"),
          new Bad("unclosed", SECRET + "stringData:\n  a: \"hunter2\n\n", "begins on line 5"),
          new Bad("tabbed", SECRET + "stringData:\n\ta: hunter2", "line 5: This is not valid"),
          new Bad("alias", SECRET + "stringData:\n  a: *hunter2", "line 5: This is not valid"),
          new Bad("endless", SECRET + "stringData: &a {b: *a}", "line 4: Aliases"),
          new Bad(
              "template", SECRET + "stringData:\n  a: {{ hunter2 }}", "line 5: A key must be text"),
          new Bad("infinite", SECRET + "stringData: {a: .inf}", "line 4: JSON has no such value"),
          new Bad("control", SECRET + "stringData: {a: hunter2\u0001}", "line 4: YAML allows no"),
          new Bad(
              "unquoted",
              SECRET + "stringData: {pin: 1234}",
              "'stringData.pin' has the wrong type"),
          new Bad("misspelt", SECRET + "stringdata: {a: hunter2}", "'stringdata' is unknown"),
          new Bad(
              "cut",
              "{\"kind\": \"Secret\",\n\"data\": {\"a\": \"hunter2\",\n\"b\" \"c\"}}",
              "line 3"));

  private Samples() {}

  private static Good spec(String name, String yaml, String json) {
    return new Good(name, HEAD + "spec: " + yaml + "\n", "[" + json + "]");
  }

  static JsonNode expected(Good sample) {
    return JsonMapper.shared().readTree(sample.specs().replace('\'', '"'));
  }
}
