package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Plays a server of widgets for a {@link Script}. Each change is served before it returns. */
final class Widgets implements AutoCloseable {
  final Script script = new Script();

  /** The namespaces whose requests are answered in another way. */
  final Map<String, Consumer<Call>> broken = new HashMap<>();

  /** Gives all new objects the same creation time. */
  boolean isTimeFrozen;

  private final Map<ResourceKey, Stored> objects = new TreeMap<>();
  private final List<Map.Entry<ResourceKey, String>> history = new ArrayList<>();
  private final Map<Call, Integer> watches = new LinkedHashMap<>();
  private int compacted;

  /** The size is JSON, so it may be of a wrong type. */
  private record Stored(
      ResourceKey key, int born, int second, int version, Object size, String labels) {
    String json() {
      return Wire.json(
          "{'metadata':{'namespace':'%s','name':'%s','uid':'%s','resourceVersion':'%d',"
              + "'creationTimestamp':'%s','labels':{%s}},'spec':{'size':%s}}",
          key.namespace(),
          key.name(),
          new UUID(1, born),
          version,
          Instant.ofEpochSecond(second),
          labels.replaceAll("([^,=]+)=([^,]*)", "\"$1\":\"$2\""),
          size);
    }
  }

  static ResourceKey key(String text) {
    return new ResourceKey(text.split("/")[0], text.split("/")[1]);
  }

  static String name(Widget widget) {
    return widget.getMetadata().getName();
  }

  static int size(Widget widget) {
    return widget.getSpec().size();
  }

  /** Opens an informer that is named after its one namespace. */
  CloseableInformer<Widget> open(String namespace) {
    return open(InformerSpec.of(Widget.class).inNamespaces(namespace).named(namespace));
  }

  CloseableInformer<Widget> open(InformerSpec<Widget> spec) {
    CloseableInformer<Widget> informer = script.open(spec);
    serve();
    return informer;
  }

  void put(String key, Object size) {
    put(key, size, "");
  }

  /** The labels are written as "a=b,c=d". */
  void put(String key, Object size, String labels) {
    write(key, size, labels);
    serve();
  }

  void delete(String key) {
    erase(key);
    serve();
  }

  /** Changes an object, of which no watch hears until {@link #serve}. Returns its JSON. */
  String write(String key, Object size, String labels) {
    Stored old = objects.get(key(key));
    int version = version() + 1;
    int born = old == null ? version : old.born();
    Stored now = new Stored(key(key), born, isTimeFrozen ? 0 : born, version, size, labels);
    objects.put(now.key(), now);
    history.add(Map.entry(now.key(), Wire.event("MODIFIED", now.json())));
    return now.json();
  }

  /** Like {@link #write}, and returns the server's reply. */
  Widget create(String key, int size) {
    return Wire.MAPPER.readValue(write(key, size, ""), Widget.class);
  }

  void erase(String key) {
    if (objects.containsKey(key(key))) {
      eraseWith(key, objects.get(key(key)).size());
    }
  }

  /** Deletes an object, whose last state has this size. */
  void eraseWith(String key, Object size) {
    Stored old = objects.remove(key(key));
    Stored last =
        new Stored(old.key(), old.born(), old.second(), version() + 1, size, old.labels());
    history.add(Map.entry(old.key(), Wire.event("DELETED", last.json())));
  }

  /** Forgets the changes so far, so that each watch that has not heard of them must list again. */
  void compact() {
    compacted = version();
    pass(Duration.ofSeconds(5));
  }

  void serve() {
    pass(Duration.ZERO);
  }

  void pass(Duration time) {
    watches.keySet().removeIf(watch -> watch.hungUp || watch.done().isDone());
    List.copyOf(watches.keySet()).forEach(this::catchUp);
    script.serve(time, this::answer);
  }

  private int version() {
    return history.size() + 1;
  }

  private static boolean covers(Call call, ResourceKey key) {
    return !call.path().contains("/namespaces/")
        || call.path().contains("/namespaces/" + key.namespace() + "/");
  }

  private void answer(Call call) {
    Consumer<Call> other = broken.get(call.path().replaceAll(".*/namespaces/|/widgets", ""));
    if (other != null) {
      other.accept(call);
    } else if (call.parameter("watch") == null) {
      call.list(
          version(),
          objects.values().stream()
              .filter(object -> covers(call, object.key()))
              .map(Stored::json)
              .toArray(String[]::new));
    } else {
      watches.put(call.open(), Integer.parseInt(call.parameter("resourceVersion")));
      script.timer.after(
          Duration.ofSeconds(Long.parseLong(call.parameter("timeoutSeconds"))), call::end);
      catchUp(call);
    }
  }

  /** Sends all that a watch has missed in one piece, so that the engine gets it as a burst. */
  private void catchUp(Call watch) {
    int from = watches.put(watch, version());
    String events =
        from < compacted
            ? Wire.event("ERROR", Wire.json("{'kind':'Status','code':410,'reason':'Expired'}"))
            : history.subList(from - 1, history.size()).stream()
                .filter(event -> covers(watch, event.getKey()))
                .map(Map.Entry::getValue)
                .collect(Collectors.joining());
    if (!events.isEmpty()) {
      watch.push(events);
    }
  }

  /** Ends the watches, so that their next requests meet what is {@link #broken}. */
  void reconnect() {
    List.copyOf(watches.keySet()).forEach(Call::cut);
    pass(Duration.ofSeconds(30));
  }

  @Override
  public void close() {
    script.close();
  }
}
