package io.github.kubeinformer.internal.faults;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.support.Text;
import java.util.Comparator;
import tools.jackson.databind.JsonNode;

/**
 * Which object, in a form that can be compared between runs. A star stands for a part that is made
 * up anew in each.
 *
 * @param resource such as {@code deployments.apps}
 * @param name empty for all objects of the kind
 */
public record ObjectName(
    String cluster, String resource, String kind, String namespace, String name) {
  static final Comparator<ObjectName> ORDER =
      Comparator.comparing(ObjectName::toString).thenComparing(ObjectName::resource);

  /** Takes the name from the object, or the prefix if the server is to complete it. */
  public static ObjectName of(
      String cluster, String resource, String kind, String namespace, JsonNode object) {
    String name = object.at("/metadata/name").asString("");
    String prefix = object.at("/metadata/generateName").asString("");
    return new ObjectName(
        cluster,
        resource,
        kind,
        namespace,
        !prefix.isEmpty() && (name.isEmpty() || name.startsWith(prefix)) ? prefix + "*" : name);
  }

  ObjectName at(String otherNamespace, String otherName) {
    return new ObjectName(cluster, resource, kind, otherNamespace, otherName);
  }

  ObjectName withoutTimes() {
    return at(Fields.withoutTimes(namespace), Fields.withoutTimes(name));
  }

  boolean isSecret() {
    return resource.equals("secrets");
  }

  /** Has no quotes, since it is part of a fault's name, which is typed into a shell. */
  @Override
  public String toString() {
    String key = namespace.isEmpty() ? name : namespace + "/" + (name.isEmpty() ? "*" : name);
    return Text.printable(
        (kind + " " + key).strip()
            + (cluster.equals(ObjectId.LOCAL) ? "" : " in cluster " + cluster));
  }
}
