package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.beans.BeanUtils;

/**
 * The settings under one prefix, with the keys that it allows. A blank value counts as not set, so
 * that a placeholder with an empty default or an empty environment variable can switch one off.
 */
final class Section {

  /** The values of one key, all from the one source that has the highest precedence. */
  private record Values(int source, SortedMap<Integer, String> items) {}

  final String prefix;
  final List<String> keys;
  private final Map<String, Values> values = new HashMap<>();

  /** The names of map entries, in their preferred spelling, by their relaxed form. */
  private final Map<String, String> entryNames = new LinkedHashMap<>();

  private final Map<String, Key> declared = new LinkedHashMap<>();
  private final Map<String, Section> nested = new HashMap<>();
  private final Map<String, Map<String, Section>> named = new HashMap<>();

  /** The components of {@code declaration}, a record, are the keys. */
  Section(String prefix, Class<?> declaration) {
    this.prefix = prefix;
    Key.of(declaration).forEach(key -> declared.put(key.name(), key));
    this.keys = List.copyOf(declared.keySet());
  }

  Key key(String key) {
    return requireNonNull(declared.get(key), key);
  }

  /** Returns the section under a key whose type is a record. */
  Section section(String key) {
    return nested.computeIfAbsent(
        key, first -> new Section(prefix + "." + key, key(key).section().orElseThrow()));
  }

  /** Returns the sections of a map of records, by their name as it was first written. */
  Map<String, Section> sections(String key) {
    return named.computeIfAbsent(key(key).name(), first -> new LinkedHashMap<>());
  }

  /** Returns the record that declares this section, filled with its values and defaults. */
  <R extends Record> R bind(Class<R> declaration) {
    return BeanUtils.instantiateClass(
        BeanUtils.getResolvableConstructor(declaration),
        declared.values().stream().map(key -> value(key).orElse(null)).toArray());
  }

  /** Returns the value of a key that has a default. */
  <R> R value(String key, Class<R> type) {
    return type.cast(value(key(key)).orElseThrow());
  }

  private Optional<Object> value(Key key) {
    if (key.isMap()) {
      return Optional.of(entries(key.name()));
    }
    return parse(key.name(), key::convert)
        .or(() -> key.defaultText().map(key::convert))
        .or(() -> key.type() == List.class ? Optional.of(List.of()) : Optional.empty());
  }

  /** A lower source takes precedence. The position is the value's place in a list. */
  void put(String key, int source, int position, String value) {
    Values known = values.get(key);
    if (known == null || source < known.source()) {
      known = new Values(source, new TreeMap<>());
      values.put(key, known);
    }
    if (source == known.source()) {
      known.items().put(position, value.strip());
    }
  }

  void putEntry(String key, String name, int source, String value) {
    put(
        key + "." + entryNames.computeIfAbsent(Text.relaxed(name), relaxed -> name),
        source,
        0,
        value);
  }

  /** Returns a key's full name. */
  String name(String key) {
    return printable(prefix + "." + key);
  }

  Optional<String> text(String key) {
    Values found = values.get(key);
    return Optional.ofNullable(found)
        .map(
            all ->
                all.items().values().stream()
                    .filter(item -> !item.isEmpty())
                    .collect(Collectors.joining(",")))
        .filter(text -> !text.isEmpty());
  }

  /** Parses a value, blaming this key for any refusal. */
  <R> Optional<R> parse(String key, Function<String, R> parser) {
    return text(key).map(text -> ConfigurationException.at(name(key), () -> parser.apply(text)));
  }

  private Map<String, String> entries(String key) {
    Map<String, String> entries = new LinkedHashMap<>();
    entryNames
        .values()
        .forEach(name -> text(key + "." + name).ifPresent(value -> entries.put(name, value)));
    return entries;
  }
}
