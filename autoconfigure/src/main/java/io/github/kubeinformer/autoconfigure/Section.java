package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.util.StringUtils;

/**
 * The settings under one prefix, as text and under their canonical keys. A blank value counts as
 * not set, so that a placeholder with an empty default or an empty environment variable can switch
 * a setting off.
 */
final class Section {

  /** A value, or the items of a list, from the one source that has the highest precedence. */
  private record Value(int source, SortedMap<Integer, String> items) {}

  final String prefix;
  private final Map<String, Value> values = new LinkedHashMap<>();
  private final Map<String, Section> sections = new LinkedHashMap<>();

  Section(String prefix) {
    this.prefix = prefix;
  }

  /** Returns the section below a key or an entry's name, and creates it if there is none. */
  Section section(String name) {
    return sections.computeIfAbsent(
        firstSpelling(name, sections), first -> new Section(prefix + "." + first));
  }

  /** Returns the sections below this one, such as the informers below {@code informers.watch}. */
  Map<String, Section> sections() {
    return sections;
  }

  /** A lower source takes precedence. The position is the value's place in a list. */
  void put(String key, int source, int position, String text) {
    Value winner =
        values.merge(
            firstSpelling(key, values),
            new Value(source, new TreeMap<>()),
            (known, added) -> source < known.source() ? added : known);
    if (source == winner.source()) {
      winner.items().put(position, text.strip());
    }
  }

  /** Binds this section's own values to a record. The sections below it are bound separately. */
  <R extends Record> R bind(Class<R> type) {
    Map<String, Object> source = new LinkedHashMap<>();
    values.keySet().forEach(key -> text(key).ifPresent(text -> source.put("section." + key, text)));
    for (Key key : Key.of(type)) {
      if (key.type() == List.class) {
        text(key.name()).ifPresent(text -> source.put("section." + key.name(), split(text)));
      }
    }
    Binder binder =
        new Binder(
            List.of(new MapConfigurationPropertySource(source)), null, new StrictConversions());
    try {
      return binder.bindOrCreate("section", type);
    } catch (BindException failed) {
      throw failed.getCause() instanceof ConfigurationException mistake
          ? mistake.at(name(failed.getName().getLastElement(Form.DASHED)))
          : failed;
    }
  }

  /** Returns a key's full name, for messages. */
  String name(String key) {
    return printable(prefix + "." + key);
  }

  /** Returns a key's value, with commas between the items of a list. */
  Optional<String> text(String key) {
    return Optional.ofNullable(values.get(key))
        .map(value -> value.items().values().stream().filter(item -> !item.isEmpty()))
        .map(items -> items.collect(Collectors.joining(",")))
        .filter(text -> !text.isEmpty());
  }

  /** Parses a key's value. If the parser refuses it, the message names the key. */
  <R> Optional<R> parse(String key, Function<String, R> parser) {
    return text(key).map(text -> ConfigurationException.at(name(key), () -> parser.apply(text)));
  }

  /** Boot would keep the empty item that a trailing comma leaves. Commas alone stay a mistake. */
  private static List<String> split(String text) {
    String[] items = StringUtils.tokenizeToStringArray(text, ",");
    return items.length == 0 ? List.of(text) : List.of(items);
  }

  private static String firstSpelling(String name, Map<String, ?> known) {
    return Text.sameName(name, known.keySet()).orElse(name);
  }
}
