package io.github.kubeinformer.test.others;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** A slim class: the tests' objects have more fields than it has. */
@Group("acme.test")
@Version("v1")
@Plural("shelves")
public class Shelf extends CustomResource<Shelf.Spec, Shelf.Status> implements Namespaced {

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public static class Spec {
    public String keeper;
    public int size;
    public List<Box> boxes = new ArrayList<>();
    public TreeSet<String> tags = new TreeSet<>();
  }

  public record Box(String holds) {}

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record Status(String id, List<Condition> conditions) {}
}
