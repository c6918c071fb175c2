package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.internal.support.Text.printable;
import static io.github.kubeinformer.internal.support.Text.quoted;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Kubeconfigs, merged by kubectl's rule: the first to define a name or a current context wins.
 * Nothing here runs a program, opens a connection or reads a file that a kubeconfig names.
 */
public final class Kubeconfig {

  /**
   * A context, cluster or user.
   *
   * @param file where it is defined, which relative paths start from
   */
  record Entry(Fields fields, @Nullable Path file, boolean defined) {

    /** Returns the absolute form of a field that holds a path, or null if it is not set. */
    @Nullable String path(String key) {
      return fields.has(key) ? resolve(fields, key) : null;
    }

    String resolve(Fields owner, String key) {
      Path path = ConfigurationException.at(owner.name(key), () -> Path.of(owner.text(key)));
      return (file == null ? path : file.resolveSibling(path)).normalize().toString();
    }
  }

  private record Document(Fields root, @Nullable Path file) {
    Document {
      for (List<String> fixed : List.of(List.of("apiVersion", "v1"), List.of("kind", "Config"))) {
        if (root.has(fixed.get(0)) && !root.text(fixed.get(0)).equals(fixed.get(1))) {
          throw root.mistake(fixed.get(0), "is not " + fixed.get(1) + ".", "Name a kubeconfig.");
        }
      }
    }
  }

  private final List<Document> documents;

  private Kubeconfig(List<Document> documents) {
    this.documents = documents;
  }

  public static Kubeconfig read(List<Path> files) {
    return new Kubeconfig(
        files.stream()
            .map(Path::toAbsolutePath)
            .distinct()
            .map(
                file ->
                    new Document(
                        Fields.parse(
                            "kubeconfig " + quoted(file), TextFile.read("kubeconfig", file)),
                        file))
            .toList());
  }

  /**
   * Parses text that must not be trusted or shown, such as a Secret's. Messages call it by {@code
   * origin}, and quote no name from it.
   */
  public static Kubeconfig parse(String origin, String text) {
    return new Kubeconfig(List.of(new Document(Fields.parse(printable(origin), text, 250), null)));
  }

  /** Returns the context of that name, which must exist, or for null the current one. */
  public KubeContext context(@Nullable String name) {
    if (name != null && !entry("context", name).defined()) {
      throw noContext(name);
    }
    return select(
        name != null
            ? name
            : documents.stream()
                .map(document -> document.root().text("current-context"))
                .filter(current -> !current.isEmpty())
                .findFirst()
                .orElse(""));
  }

  /** Returns the same context as the files have it now, whichever is the current one by then. */
  KubeContext reread(String name) {
    List<Path> files = documents.stream().map(Document::file).filter(file -> file != null).toList();
    return (files.isEmpty() ? this : read(files)).select(name);
  }

  private KubeContext select(String name) {
    Entry context = entry("context", name);
    return new KubeContext(
        this,
        name,
        context,
        entry("cluster", context.fields().text("cluster")),
        entry("user", context.fields().text("user")));
  }

  private boolean isDiscreet() {
    return documents.get(0).file() == null;
  }

  private String describe(String kind, String name) {
    return (isDiscreet() ? kind : kind + " " + quoted(name)) + " of ";
  }

  ConfigurationException noContext(String name) {
    if (isDiscreet()) {
      return new ConfigurationException(
          this + " has no current-context, or no context of that name.", "Correct it.");
    }
    List<String> known = contexts().stream().map(each -> each.text("name")).distinct().toList();
    return name.isEmpty()
        ? new ConfigurationException(
            "There is no current-context in " + this + ".",
            "Name a context, or run: kubectl config use-context. It has " + printable(known) + ".")
        : new ConfigurationException(
            "There is no context " + quoted(name) + " in " + this + ".",
            Text.suggestion(name, known) + "It has " + printable(known) + ".");
  }

  List<Fields> contexts() {
    return documents.stream().flatMap(each -> each.root().children("contexts").stream()).toList();
  }

  private Entry entry(String kind, String name) {
    for (Document document : documents) {
      String place = describe(kind, name) + document.root().place();
      List<Fields> found =
          document.root().children(kind + "s").stream()
              .filter(each -> each.text("name").equals(name))
              .toList();
      if (found.size() > 1) {
        throw new ConfigurationException("The " + place + " is defined twice.", "Remove one.");
      } else if (found.size() == 1) {
        return new Entry(found.get(0).child(kind, place), document.file(), true);
      }
    }
    return new Entry(new Fields(describe(kind, name) + this, null), null, false);
  }

  @Override
  public String toString() {
    return documents.stream().map(each -> each.root().place()).collect(Collectors.joining(" or "));
  }
}
