package io.github.kubeinformer.test.shop;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Map;

/** A custom resource whose plural cannot be guessed from its kind. */
@Group("acme.test")
@Version("v1")
@io.fabric8.kubernetes.model.annotation.Plural("gadgetry")
public class Gadget extends CustomResource<Map<String, String>, Void> implements Namespaced {
  static Gadget named(String name) {
    Gadget gadget = new Gadget();
    gadget.setMetadata(new ObjectMetaBuilder().withName(name).build());
    return gadget;
  }
}
