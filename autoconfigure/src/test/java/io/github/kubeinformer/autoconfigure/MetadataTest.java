package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Widget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the keys that are read, those that IDEs are told of, and those in the manual together. */
class MetadataTest {
  private static List<JsonNode> properties() throws IOException {
    return JsonMapper.shared()
        .readTree(
            Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")))
        .path("properties")
        .valueStream()
        .filter(property -> property.path("name").asString().startsWith("informers."))
        .toList();
  }

  private static List<String> entryKeys() {
    return Key.of(WatchProperties.class).stream().map(Key::name).toList();
  }

  private static Stream<String> keys(String prefix, Class<?> section) {
    return Key.of(section).stream()
        .flatMap(
            key ->
                key.type().isRecord()
                    ? keys(prefix + key.name() + ".", key.type())
                    : Stream.of(prefix + key.name()));
  }

  @Test
  void everyDefaultCanBeReplacedByAnEntry() {
    assertThat(entryKeys())
        .containsAll(Key.of(WatchProperties.Defaults.class).stream().map(Key::name).toList());
  }

  @Test
  void metadataDescribesEveryKeyThatIsRead() throws IOException {
    Stream<String> read = keys("informers.", Settings.Properties.class);
    assertThat(properties())
        .allMatch(property -> !property.path("description").asString("").isEmpty())
        .map(property -> property.path("name").asString())
        .containsExactlyInAnyOrderElementsOf(read.toList());
    assertThat(WatchProperties.class.getRecordComponents())
        .extracting(component -> DataObjectPropertyName.toDashedForm(component.getName()))
        .containsExactlyInAnyOrderElementsOf(entryKeys());
  }

  @Test
  void statedDefaultsAreTheRealOnes() throws IOException {
    String spelledOut =
        properties().stream()
            .filter(property -> property.has("defaultValue"))
            .map(
                property ->
                    property.path("name").asString()
                        + "="
                        + property.path("defaultValue").asString()
                        + "\n")
            .collect(Collectors.joining());
    Function<String, List<Object>> read =
        more -> {
          Settings settings =
              Settings.read(SettingsTest.environment("informers.watch.pods=\n" + more, Map.of()));
          return List.of(
              settings.informers(),
              settings.lease(),
              settings.handlers(),
              settings.startupTimeout(),
              settings.watchLength());
        };
    assertThat(spelledOut).hasLineCount(17);
    assertThat(read.apply(spelledOut)).isEqualTo(read.apply(""));
  }

  @Test
  void referenceHasARowForEveryKeyWithItsDefault() throws IOException {
    String replicas = Files.readString(Path.of("../docs/replicas.md"));
    String reference =
        Files.readString(Path.of("../docs/settings.md"))
            + replicas.substring(replicas.indexOf("## Settings"));
    Map<String, String> rows =
        Pattern.compile("(?m)^\\| `([\\w.-]+?)(?:\\.<\\w+>)?` \\| ?(.*?) ?\\|")
            .matcher(reference)
            .results()
            .collect(Collectors.toMap(row -> row.group(1), row -> row.group(2)));
    Set<String> expected = new HashSet<>(entryKeys());
    for (JsonNode property : properties()) {
      String key = property.path("name").asString().replace("informers.defaults.", "");
      expected.add(key);
      if (property.has("defaultValue")) {
        assertThat(rows.get(key))
            .as(key)
            .isEqualTo("`" + property.path("defaultValue").asString() + "`");
      }
    }
    assertThat(rows.keySet()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void settingsInTheManualAreAccepted() throws IOException {
    List<String> examples = new ArrayList<>();
    try (Stream<Path> pages =
        Stream.concat(Stream.of(Path.of("../README.md")), Files.list(Path.of("../docs")))) {
      for (Path page : pages.toList()) {
        Pattern.compile("(?s)```yaml\n(informers:.*?)```")
            .matcher(Files.readString(page))
            .results()
            .forEach(
                block ->
                    examples.add(
                        block.group(1).replace("com.acme.Widget", Widget.class.getName())));
      }
    }
    assertThat(examples)
        .hasSizeGreaterThan(3)
        .allSatisfy(
            yaml ->
                assertThat(
                        Settings.read(SettingsTest.environment("# a: b\n" + yaml, Map.of()))
                            .informers())
                    .isNotEmpty());
  }
}
