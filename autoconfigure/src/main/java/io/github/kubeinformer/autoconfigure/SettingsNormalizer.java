package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.StringUtils;

/**
 * Puts every property below {@code informers} into its {@link Section} under its canonical key, and
 * refuses a property that is not a setting.
 *
 * <p>On its own, Boot's binder would ignore a mistyped key, and would read {@code
 * INFORMERS_WATCH_MY_PODS_*} as a second informer beside {@code my-pods}. Either way, the
 * application would watch something other than was meant.
 */
final class SettingsNormalizer {

  private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("informers");

  /** One property: the parts of its name after "informers", and its resolved value. */
  private record Property(List<String> parts, String value, int source, boolean environment) {}

  /** The key that the first parts of a name spell, and the parts that follow it. */
  private record Match(Key key, List<String> rest) {}

  private SettingsNormalizer() {}

  /** Returns the section {@code informers}, which holds the others. */
  static Section normalize(Environment environment) {
    Section root = new Section(ROOT.toString());
    for (Property property : properties(environment)) {
      // Kubernetes sets INFORMERS_PORT and the like if there is a Service of that name.
      if (!property.environment() || match(property.parts(), Settings.Properties.class) != null) {
        put(root, Settings.Properties.class, property.parts(), property);
      }
    }
    return root;
  }

  private static List<Property> properties(Environment environment) {
    PlaceholdersResolver placeholders = new PropertySourcesPlaceholdersResolver(environment);
    List<Property> properties = new ArrayList<>();
    int precedence = 0;
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      precedence++;
      if (source instanceof IterableConfigurationPropertySource names) {
        for (ConfigurationPropertyName name : names.filter(ROOT::isAncestorOf)) {
          ConfigurationProperty property = source.getConfigurationProperty(name);
          Object value =
              property == null ? "" : placeholders.resolvePlaceholders(property.getValue());
          List<String> parts =
              IntStream.range(1, name.getNumberOfElements())
                  .mapToObj(i -> name.getElement(i, ConfigurationPropertyName.Form.ORIGINAL))
                  .toList();
          String text =
              value instanceof Collection<?> items
                  ? StringUtils.collectionToCommaDelimitedString(items)
                  : Objects.toString(value, "");
          properties.add(
              new Property(
                  parts,
                  text,
                  precedence,
                  source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource));
        }
      }
    }
    // The first spelling of an entry's name is kept, so the application's own files come first.
    properties.sort(
        Comparator.comparing(Property::environment)
            .thenComparing(Property::source, Comparator.reverseOrder()));
    return properties;
  }

  /** The declaration is the record that lists the keys which the section allows. */
  private static void put(
      Section section, Class<?> declaration, List<String> parts, Property property) {
    List<String> keys = Key.of(declaration).stream().map(Key::name).toList();
    if (parts.isEmpty()) {
      if (!property.value().isBlank()) {
        throw new ConfigurationException(
            printable(section.prefix) + " takes keys, not a value.",
            "Write {} for none, or some of: " + String.join(", ", keys) + ".");
      }
      return;
    }
    Match match = match(parts, declaration);
    if (match == null) {
      String key = String.join(".", parts);
      boolean dottedName = parts.size() > 1 && keys.contains("resource") && !property.environment();
      throw new ConfigurationException(
          section.name(key) + " is not a setting.",
          Text.suggestion(property.environment() ? key.replace(".", "") : parts.get(0), keys)
              + "The keys there are: "
              + String.join(", ", keys)
              + "."
              + (dottedName
                  ? " For a resource with dots in its name, choose a plain name and set 'resource'."
                  : ""));
    }
    Key key = match.key();
    if (key.section().isEmpty()) {
      putValue(section, key, match.rest(), property);
    } else if (key.isMap()) {
      putInEntry(section, key, match.rest(), property);
    } else {
      put(section.section(key.name()), key.type(), match.rest(), property);
    }
  }

  /** Puts a property into one entry of a map of sections, such as one informer. */
  private static void putInEntry(Section section, Key key, List<String> parts, Property property) {
    if (parts.isEmpty() && property.value().isBlank()) {
      return;
    }
    if (parts.isEmpty() || isPosition(parts.get(0))) {
      throw new ConfigurationException(
          section.name(key.name())
              + " is a map from names to "
              + key.map().values()
              + ", not a list or a value.",
          "Write each name as a key, such as:\n\n" + key.map().example());
    }
    Class<?> declaration = key.section().orElseThrow();
    Section entries = section.section(key.name());
    int length =
        property.environment() ? nameLength(parts, declaration, entries.sections().keySet()) : 1;
    Section entry = entries.section(String.join("-", parts.subList(0, length)));
    put(entry, declaration, parts.subList(length, parts.size()), property);
  }

  /**
   * Returns how many parts of an environment variable are the entry's name, since an underscore may
   * be inside that name as well as after it.
   */
  private static int nameLength(List<String> parts, Class<?> declaration, Set<String> names) {

    List<Integer> lengths = new ArrayList<>();
    List<Integer> withPartsLeft = new ArrayList<>();
    for (int length = 1; length < parts.size(); length++) {
      Match match = match(parts.subList(length, parts.size()), declaration);
      if (match != null) {
        boolean whole =
            match.key().isMap() || match.rest().stream().allMatch(SettingsNormalizer::isPosition);
        (whole ? lengths : withPartsLeft).add(length);
      }
    }
    // A name may end like a key, as in MY_CLUSTER_RESOURCE or, with no key at all, MY_CLUSTERS.
    List<Integer> likely = lengths.isEmpty() ? withPartsLeft : lengths;
    return Stream.concat(
            likely.stream(),
            IntStream.rangeClosed(lengths.isEmpty() ? 1 : parts.size(), parts.size()).boxed())
        .filter(
            length -> Text.sameName(String.join("", parts.subList(0, length)), names).isPresent())
        .findFirst()
        .orElse(likely.isEmpty() ? 1 : likely.get(0));
  }

  private static void putValue(
      Section section, Key declared, List<String> rest, Property property) {
    String key = declared.name();
    boolean takesList = declared.type() == List.class || key.endsWith("-selector");
    if (declared.isMap() && !rest.isEmpty() && !isPosition(rest.get(0))) {
      String entry = String.join(property.environment() ? "-" : ".", rest);
      section.put(key + "[" + entry + "]", property.source(), 0, property.value());
    } else if (declared.isMap() && !property.value().isBlank()) {
      throw new ConfigurationException(
          section.name(key) + " is a map from names to " + declared.map().values() + ".",
          "Write it like:\n\n" + declared.map().example());
    } else if (rest.isEmpty() || (takesList && rest.size() == 1 && isPosition(rest.get(0)))) {
      section.put(
          key,
          property.source(),
          rest.isEmpty() ? 0 : Integer.parseInt(rest.get(0)),
          property.value());
    } else if (key.endsWith("-selector")) {
      String label =
          String.join(
              ".",
              rest.stream().filter(part -> !Text.relaxed(part).equals("matchlabels")).toList());
      throw new ConfigurationException(
          section.name(key) + " is written as a map, which loses characters of its keys.",
          "Write it on one line as kubectl takes it, such as "
              + key
              + ": \""
              + printable(label + "=" + property.value())
              + "\".");
    } else {
      throw new ConfigurationException(
          section.name(key + "." + String.join(".", rest)) + " is not a setting.",
          "Give " + key + " a plain value.");
    }
  }

  /**
   * Finds the key that the most leading parts spell, since a variable's name is cut at each "_".
   */
  private static @Nullable Match match(List<String> parts, Class<?> declaration) {
    List<Key> keys = Key.of(declaration);
    for (int length = parts.size(); length > 0; length--) {
      String spelled = Text.relaxed(String.join("", parts.subList(0, length)));
      for (Key key : keys) {
        if (Text.relaxed(key.name()).equals(spelled)) {
          return new Match(key, parts.subList(length, parts.size()));
        }
      }
    }
    return null;
  }

  private static boolean isPosition(String part) {
    return part.matches("\\d{1,6}");
  }
}
