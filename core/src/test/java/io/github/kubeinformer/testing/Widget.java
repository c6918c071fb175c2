package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/** A custom resource whose size must be a number, so that an object can fail to fit it. */
@Group("acme.test")
@Version("v1")
@Plural("widgets")
public class Widget extends CustomResource<Widget.Spec, Widget.State> implements Namespaced {

  public record Spec(int size) {}

  public record State(int count) {}

  public static Widget of(String namespace, String name, int size) {
    Widget widget = new Widget();
    widget.setMetadata(new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
    widget.setSpec(new Spec(size));
    return widget;
  }
}
