package io.github.kubeinformer.internal.faults;

import io.github.kubeinformer.internal.requests.ApiCall;
import io.github.kubeinformer.internal.requests.ApiPath;
import io.github.kubeinformer.internal.support.Text;

/**
 * A write of the application, without its content.
 *
 * @param action such as "apply" or "patch status of"
 */
public record Write(String action, ObjectName object) {
  public static Write of(ApiCall call, String kind) {
    ApiPath path = call.path();
    String verb = call.isApply() ? "apply" : call.verb().replace("collection", " all");
    return new Write(
        path.subresource().isEmpty()
            ? verb
            : verb + " " + Text.printable(path.subresource()) + " of",
        path.name().isEmpty()
            ? ObjectName.of(call.cluster(), path.resource(), kind, path.namespace(), call.body())
            : new ObjectName(call.cluster(), path.resource(), kind, path.namespace(), path.name()));
  }

  @Override
  public String toString() {
    return action + " " + object;
  }
}
