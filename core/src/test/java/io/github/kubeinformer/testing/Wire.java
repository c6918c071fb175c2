package io.github.kubeinformer.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.wire.EventReader;
import io.github.kubeinformer.internal.client.wire.ObjectAssembler;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.support.VirtualTimer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import tools.jackson.databind.ObjectMapper;

/** Objects as they come off the wire. */
public final class Wire {

  /** The mapper that a default client has. */
  public static final ObjectMapper MAPPER =
      org.springframework.test.util.ReflectionTestUtils.invokeMethod(
          new KubernetesSerialization(), "getMapper");

  public static final Binding BINDING = new Binding(new KubernetesSerialization());

  private Wire() {}

  public static Decoder<Widget> decoder() {
    return new Decoder<>("Informer 'widgets'", Widget.class, BINDING, new VirtualTimer());
  }

  /** Lets tests write JSON with single quotes. */
  public static String json(String template, Object... arguments) {
    return template.replace('\'', '"').formatted(arguments);
  }

  public static String event(String type, String object) {
    return json("{'type':'%s','object':%s}\n", type, object);
  }

  public static String list(long version, String continueToken, String... items) {
    return json(
        "{'kind':'WidgetList','metadata':{'resourceVersion':'%d','continue':'%s'},'items':[%s]}",
        version, continueToken, String.join(",", items));
  }

  /**
   * A widget in the namespace "ns". The size and count are JSON, so they may be of a wrong type.
   */
  public static String widget(
      String name, String uid, long version, long generation, Object size, Object count) {
    return json(
        "{'metadata':{'namespace':'ns','name':'%s','uid':'%s','resourceVersion':'%d','generation':%d},'spec':{'size':%s},'status':{'count':%s}}",
        name, uid, version, generation, size, count);
  }

  public static String widget(String name, int version) {
    return widget(name, new UUID(0, name.hashCode()).toString(), version, version, version, 0);
  }

  public static ScannedObject scan(String object) {
    return scan(object, Content.WHOLE);
  }

  public static ScannedObject scan(String object, Content content) {
    List<ScannedObject> scanned = new ArrayList<>();
    byte[] bytes = ("{\"type\":\"ADDED\",\"object\":" + object + "}").getBytes(UTF_8);
    new EventReader(
            new ObjectAssembler("acme.test/v1", "Widget", content), (type, one) -> scanned.add(one))
        .feed(bytes, 0, bytes.length);
    return scanned.get(0);
  }
}
