package io.github.kubeinformer.internal.reconcile.children;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** The table that says whether a reconciler named "us" may change or delete an object. */
class OwnershipTest {
  private static final Address OWNER = address(Secret.class, "owner");
  private static final Address CHILD = address(ConfigMap.class, "child");

  private static Address address(Class<? extends HasMetadata> type, String name) {
    return new Address("local", ResourceType.of(type), new ResourceKey("ns", name));
  }

  private static Identity reconciler(
      String application, String name, String finalizer, String others) {
    return new Identity(
        Applier.of(application, name),
        "",
        true,
        finalizer,
        others == null ? Set.of() : Set.of(others));
  }

  /**
   * Builds an object from words. "ref" and "label" tie it to the owner, and "stranger" to another.
   * "format2" is the shared manager. Any other word is a reconciler's mark, with flags after
   * dashes.
   */
  private static Provenance object(String words) {
    ObjectNode json = Json.object();
    ObjectNode metadata = json.putObject("metadata");
    ObjectNode applied = Json.object();
    for (String word : Objects.toString(words, "").split(" +")) {
      switch (word) {
        case "" -> {}
        case "ref" -> Tie.REFERENCE.put(metadata, CHILD, OWNER, "uid");
        case "label" -> Tie.LABEL.put(metadata, CHILD, OWNER, "uid");
        case "stranger" -> Tie.REFERENCE.put(metadata, CHILD, OWNER, "another uid");
        case "format2" -> applied.putObject(Applier.SHARED_MANAGER);
        default -> mark(List.of(word.split("-")), metadata, applied);
      }
    }
    return Provenance.of(CHILD, json, applied, OWNER, "uid");
  }

  private static void mark(List<String> parts, ObjectNode metadata, ObjectNode applied) {
    Identity by =
        reconciler(
            parts.contains("app") ? "other" : "shop",
            parts.get(0),
            parts.contains("finalizer") ? "acme.test/ours" : "",
            null);
    Mark mark =
        by.mark(
            parts.contains("copy") ? address(ConfigMap.class, "original") : CHILD,
            parts.contains("owner") ? address(Secret.class, "another") : OWNER,
            parts.contains("finalizer") ? Tie.LABEL : Tie.REFERENCE,
            new Mark.Terms(
                parts.contains("guest"), parts.contains("retained"), parts.contains("once"), ""));
    String text = mark.text();
    if (parts.contains("format3") || parts.contains("code")) {
      text =
          text.replace(",\"annotated\":true", parts.contains("code") ? "" : ",\"peers\":[\"x\"]");
    }
    if (!parts.contains("unmarked")) {
      metadata.withObjectProperty("annotations").put(by.applier().annotation(), text);
    }
    applied.putObject(by.applier().manager());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a person's object                      |                         |         | LIVING     | UNOWNED
          a replicator's copy of our child       | label us-copy           |         | GOING_LAST | UNOWNED
          a copy of our label                    | label                   |         | GOING_LAST | UNOWNED
          another owner's child                  | stranger                |         | LIVING     | FOREIGN
          an earlier owner's of this name        | stranger us             |         | LIVING     | FOREIGN
          retained for another owner             | us-owner-retained       |         | LIVING     | FOREIGN
          our child                              | ref us                  | sibling | LIVING     | OURS
          our child of format 3                  | ref us-format3          |         | LIVING     | OURS
          our child from a backup                | us                      |         | LIVING     | OURS
          our child whose mark was removed       | ref us-unmarked         |         | LIVING     | OURS
          our retained child                     | us-retained             |         | GOING_LAST | RETAINED
          ours, which another retains            | us sibling-retained     | sibling | GOING_LAST | RETAINED
          ours and a sibling's                   | ref us sibling          | sibling | LIVING     | SHARED
          ours and another application's         | ref us us-app           |         | GOING      | SHARED
          the same, with no finalizer after ours | ref us us-app           |         | GOING_LAST | OURS
          another controller's, with our fields  | ref us-guest            |         | GOING_LAST | SHARED
          another controller's                   | ref                     |         | GOING_LAST | THEIRS
          a sibling's                            | ref sibling             | sibling | LIVING     | THEIRS
          another application's                  | ref us-app              |         | GOING_LAST | THEIRS
          a removed reconciler's                 | ref gone                |         | LIVING     | ABANDONED
          a removed reconciler's of format 3     | ref gone-format3        |         | LIVING     | ABANDONED
          the same, as the owner goes            | ref gone                |         | GOING_LAST | ABANDONED
          a copy under our finalizer             | label gone-finalizer    |         | LIVING     | ABANDONED
          the same, as the owner goes            | label gone-finalizer    |         | GOING      | OURS
          the same, of a renamed application     | label us-app-finalizer  |         | GOING      | OURS
          format 2, and we are alone             | ref format2             |         | LIVING     | OURS
          format 2, and we are not               | ref format2             | sibling | LIVING     | ABANDONED
          the same, as the owner goes            | label format2           | sibling | GOING      | OURS
          """)
  void table(
      String name, String object, String others, OwnerCheck.Stage owner, Ownership expected) {
    assertThat(
            Ownership.of(object(object), reconciler("shop", "us", "acme.test/ours", others), owner))
        .isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a removed method's            | ref gone         | false | true
          the same of format 3          | ref gone-format3 | false | true
          one that has our mark too     | ref gone us      | false | false
          a sibling's                   | ref sibling      | false | false
          another application's         | ref gone-app     | false | false
          a reconciler's from code      | ref gone-code    | false | false
          made once, and we would alter | ref gone-once    | false | false
          made once, as we do           | ref gone-once    | true  | true
          retained, and we would tie it | gone-retained    | false | false
          retained, as we do            | gone-retained    | true  | true
          """)
  void applyingShowsARename(String name, String object, boolean weKeepIt, boolean takenOver) {
    List<Mark> renamed =
        reconciler("shop", "us", "", "sibling")
            .renamedOn(object(object), new Mark.Terms(false, weKeepIt, weKeepIt, ""));

    assertThat(renamed).hasSize(takenOver ? 1 : 0);
  }
}
