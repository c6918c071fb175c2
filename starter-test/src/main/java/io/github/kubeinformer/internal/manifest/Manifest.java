package io.github.kubeinformer.internal.manifest;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.manifest.Document.Malformed;
import io.github.kubeinformer.internal.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.io.Resource;
import org.springframework.util.Assert;
import org.springframework.util.FileCopyUtils;
import org.yaml.snakeyaml.reader.UnicodeReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads all of a manifest's objects, so that none is applied if one is malformed. */
public final class Manifest {
  private static final JsonMapper STREAM =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();

  /** One object, and the class that it is to be returned as. */
  public record Item(ObjectNode json, Class<? extends HasMetadata> model) {}

  private Manifest() {}

  public static List<Item> read(Resource file) {
    String name = file.getFilename() == null ? "" : " " + Text.quoted(file.getFilename());
    try (InputStream bytes = file.getInputStream()) {
      List<Item> items =
          documents(FileCopyUtils.copyToString(new UnicodeReader(bytes))).stream()
              .filter(document -> !document.json().isNull())
              .flatMap(Manifest::objects)
              .map(object -> new Item((ObjectNode) object.json(), Models.check(object)))
              .toList();
      Assert.isTrue(!items.isEmpty(), () -> "The manifest" + name + " has no object.");
      return items;
    } catch (Malformed malformed) {
      throw new IllegalArgumentException(
          "The manifest" + name + ", line " + malformed.line + ": " + malformed.getMessage());
    } catch (CharacterCodingException notUnicode) {
      throw new IllegalArgumentException("The manifest" + name + " is not text in UTF-8.");
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** What begins with a brace is a stream of JSON objects, or else YAML in flow style. */
  private static List<Document> documents(String text) {
    if (!text.stripLeading().startsWith("{")) {
      return YamlDocuments.read(text);
    }
    try (JsonParser parser = STREAM.createParser(text)) {
      List<Document> documents = new ArrayList<>();
      while (parser.nextToken() != null) {
        int line = parser.currentTokenLocation().getLineNr();
        documents.add(new Document(line, STREAM.readTree(parser)));
      }
      return documents;
    } catch (JacksonException notJson) {
      try {
        return YamlDocuments.read(text);
      } catch (Malformed notYaml) {
        // Report the error of the parser that got further, since that is probably the intended
        // format.
        int line = notJson.getLocation() == null ? 0 : notJson.getLocation().getLineNr();
        throw line > notYaml.line ? new Malformed(line, "This is not valid JSON.") : notYaml;
      }
    }
  }

  /**
   * Returns a document's objects. A document with items is a list, and an item with no kind takes
   * it from the list.
   */
  private static Stream<Document> objects(Document document) {
    JsonNode json = document.json();
    if (!json.isObject()) {
      throw new Malformed(document.line(), "This is not an object with an apiVersion and a kind.");
    }
    require(document, "/kind");
    require(document, "/apiVersion");
    if (!json.path("items").isArray()) {
      if (!json.path("metadata").has("generateName")) {
        require(document, "/metadata/name");
      }
      return Stream.of(document);
    }
    for (JsonNode item : json.path("items")) {
      if (item instanceof ObjectNode object && !item.has("kind") && !item.has("apiVersion")) {
        object.put("kind", json.path("kind").asString().replaceFirst("List$", ""));
        object.set("apiVersion", json.path("apiVersion"));
      }
    }
    return json.path("items")
        .valueStream()
        .flatMap(item -> objects(new Document(document.line(), item)));
  }

  private static void require(Document object, String pointer) {
    JsonNode value = object.json().at(pointer);
    if (value.stringValue("").isEmpty()) {
      throw new Malformed(
          object.line(),
          "In this object, %s is not %s."
              .formatted(
                  pointer.substring(1).replace('/', '.'),
                  value.asString("").isEmpty() ? "set" : "text. Quote it"));
    }
  }
}
