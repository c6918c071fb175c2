package io.github.kubeinformer.internal.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.ValueInstantiators;
import tools.jackson.databind.deser.std.StdValueInstantiator;
import tools.jackson.databind.introspect.AnnotatedWithParams;
import tools.jackson.databind.module.SimpleModule;

/**
 * A Java class with only a constructor such as {@code Host(String name)} may be stored as text or
 * as an object with one field. Jackson guesses the object. This lets the stored value decide.
 */
final class OneValueConstructors extends SimpleModule {

  private static final long serialVersionUID = 1;

  @Override
  public void setupModule(SetupContext context) {
    context.addValueInstantiators(
        new ValueInstantiators.Base() {
          @Override
          public ValueInstantiator modifyValueInstantiator(
              DeserializationConfig config,
              BeanDescription.Supplier type,
              ValueInstantiator found) {
            if (found instanceof StdValueInstantiator creators && isAmbiguous(found)) {
              allowValue(creators);
            }
            return found;
          }
        });
  }

  private static boolean isAmbiguous(ValueInstantiator creators) {
    AnnotatedWithParams constructor = creators.getWithArgsCreator();
    return constructor != null
        && constructor.getParameterCount() == 1
        && !constructor.hasAnnotation(JsonCreator.class)
        && !constructor.getParameter(0).hasAnnotation(JsonProperty.class)
        && !creators.getValueClass().isRecord()
        && !KotlinDetector.isKotlinType(creators.getValueClass());
  }

  private static void allowValue(StdValueInstantiator creators) {
    AnnotatedWithParams constructor = creators.getWithArgsCreator();
    Class<?> value = ClassUtils.resolvePrimitiveIfNecessary(constructor.getRawParameterType(0));
    if (value == String.class) {
      creators.configureFromStringCreator(constructor);
    } else if (value == Integer.class) {
      creators.configureFromIntCreator(constructor);
    } else if (value == Long.class) {
      creators.configureFromLongCreator(constructor);
    } else if (value == Double.class) {
      creators.configureFromDoubleCreator(constructor);
    } else if (value == Boolean.class) {
      creators.configureFromBooleanCreator(constructor);
    }
  }
}
