package io.github.kubeinformer.internal.reconcile.report;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.lang.reflect.Field;
import java.util.Map;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.JsonNode;

/** Finds out which fields the status of a model class has. */
public final class StatusClass {

  private StatusClass() {}

  /** Tells whether the class has a status with a field of this name. */
  public static boolean declares(Class<?> model, String field) {
    return ReflectionUtils.findField(of(model), field) != null;
  }

  /** Tells whether objects of the class can have conditions. */
  public static boolean canHoldConditions(Class<?> model) {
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
