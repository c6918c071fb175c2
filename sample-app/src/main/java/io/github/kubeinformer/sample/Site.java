package io.github.kubeinformer.sample;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;

/**
 * One page that is served over TLS. The build generates its CustomResourceDefinition from this
 * class.
 */
@Group("sample.kubeinformer.github.io")
@Version("v1")
@Plural("sites")
@AdditionalPrinterColumn(name = "Host", jsonPath = ".spec.host")
@AdditionalPrinterColumn(
    name = "Ready",
    jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(
    name = "Reason",
    jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@ValidationRule(
    value = "size(self.metadata.name) <= 63",
    message = "The name becomes a label, and so has at most 63 characters.")
@ValidationRule(value = "has(self.spec)", message = "A site needs a spec.")
public class Site extends CustomResource<Site.Spec, Site.Status> implements Namespaced {

  private static final long serialVersionUID = 1;

  /** What its user asks for. */
  public record Spec(
      @Required @JsonPropertyDescription("The name under which the site is published.") String host,
      @Required @JsonPropertyDescription("The HTML that it serves.") String page,
      @Required
          @JsonPropertyDescription("A Secret of type kubernetes.io/tls in the same namespace.")
          String tlsSecret) {}

  /** The starter keeps both fields. */
  public record Status(List<Condition> conditions, Long observedGeneration) {}

  /** Tools such as Helm take an object with no status for one that is ready. */
  @Override
  @Default("{\"observedGeneration\": -1}")
  public Status getStatus() {
    return super.getStatus();
  }
}
