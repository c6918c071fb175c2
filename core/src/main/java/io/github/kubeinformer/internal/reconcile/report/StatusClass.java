package io.github.kubeinformer.internal.reconcile.report;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.lang.reflect.Field;
import java.util.Map;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Finds out which fields the status of a model class has. */
public final class StatusClass {

  private StatusClass() {}

  /** Tells whether the class has a status with a field of this name. */
  public static boolean declares(Class<?> model, String field) {
    return ReflectionUtils.findField(of(model), field) != null;
  }

  /**
   * Refuses a class whose objects would not fit it once a condition is written to them.
   *
   * @throws ConfigurationException with the cause and the cure
   */
  public static void check(Class<?> model, Conditions conditions, Binding binding) {
    String cure =
        "Add List<Condition> conditions, with fabric8's Condition, to the class of its status and"
            + " to its CustomResourceDefinition.";
    if (!hasConditions(model)) {
      throw new ConfigurationException(
          "The status of " + model.getName() + " has no field 'conditions'.", cure);
    }
    try {
      if (of(model) != Void.class) {
        conditions
            .samples()
            .forEach(
                status -> binding.bind(JsonMapper.shared().writeValueAsBytes(status), of(model)));
      }
    } catch (ResourceBindingException unfit) {
      throw new ConfigurationException(
          "The status of "
              + model.getName()
              + " cannot hold what is written to it: a status with only a condition "
              + unfit.getMessage()
              + ".",
          cure
              + " Give the other fields of the status a default, since a failed run sets none of"
              + " them.");
    }
  }

  private static boolean hasConditions(Class<?> model) {
    Class<?> status = of(model);
    return model == GenericKubernetesResource.class
        || declares(model, "conditions")
        || status == Object.class
        || Map.class.isAssignableFrom(status)
        || JsonNode.class.isAssignableFrom(status);
  }

  private static Class<?> of(Class<?> model) {
    Field status = ReflectionUtils.findField(model, "status");
    return status == null ? Void.class : ResolvableType.forField(status, model).toClass();
  }
}
