package io.github.kubeinformer.autoconfigure.handler;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/**
 * A method of a singleton bean, to be called through the bean's proxy.
 *
 * @param name as {@code bean.method}
 * @param parameter the type of the first parameter
 */
record BeanMethod(
    String name, Object bean, Method invocable, ResolvableType parameter, ResolvableType result) {

  static BeanMethod of(
      ConfigurableListableBeanFactory beans,
      String beanName,
      Supplier<Object> instance,
      Class<?> type,
      Method method,
      int mostParameters) {
    if (KotlinDetector.isSuspendingFunction(method)) {
      throw new ConfigurationException(
          "It is a suspend function, which would return before its work is done.",
          "Remove 'suspend', and put the body in runBlocking: a handler's thread may block.");
    }
    if (method.getParameterCount() == 0 || method.getParameterCount() > mostParameters) {
      throw new ConfigurationException(
          "It has " + method.getParameterCount() + " parameters.",
          mostParameters > 1
              ? ReconcilerMethods.FORMS
              : "Give it exactly one: for a handler InformerEvent<Pod>, Pod or List<Pod>; for an"
                  + " index or a filter, Pod.");
    }
    if (!beans.isSingleton(beanName)) {
      throw new ConfigurationException(
          "Its bean "
              + Text.quoted(beanName)
              + " is not a singleton, so there is no one instance to call.",
          "Move the method to a singleton bean.");
    }
    if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
        || AnnotatedElementUtils.hasAnnotation(type, Async.class)) {
      throw new ConfigurationException(
          "It is @Async, which would defeat ordering and retry.",
          "Remove @Async. A handler has its own threads; for more of them, set concurrency.");
    }
    Object bean = instance.get();
    int modifiers = method.getModifiers();
    boolean bypassesProxy =
        Modifier.isPrivate(modifiers)
            || (Modifier.isFinal(modifiers) && AopUtils.isCglibProxy(bean));
    if (AopUtils.isAopProxy(bean) && bypassesProxy && !Modifier.isStatic(modifiers)) {
      throw new ConfigurationException(
          "It is private or final, so it cannot be called through its bean's proxy.",
          "Make it neither.");
    }
    Method invocable;
    try {
      invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
    } catch (IllegalStateException notOnProxy) {
      throw new ConfigurationException(
          "Its bean's proxy has only the bean's interfaces, which lack it.",
          "Declare it in one of them, or proxy the class.");
    }
    ReflectionUtils.makeAccessible(invocable);
    return new BeanMethod(
        beanName + "." + method.getName(),
        bean,
        invocable,
        ResolvableType.forMethodParameter(method, 0, type),
        ResolvableType.forMethodReturnType(method, type));
  }

  /** Throws what the method throws, checked or not, so that the log names the real failure. */
  @Nullable Object call(Object... arguments) {
    try {
      return invocable.invoke(bean, arguments);
    } catch (ReflectiveOperationException wrapper) {
      throw BeanMethod.<RuntimeException>unchecked(
          Objects.requireNonNullElse(wrapper.getCause(), wrapper));
    }
  }

  @SuppressWarnings("unchecked")
  private static <E extends Throwable> RuntimeException unchecked(Throwable thrown) throws E {
    throw (E) thrown;
  }
}
