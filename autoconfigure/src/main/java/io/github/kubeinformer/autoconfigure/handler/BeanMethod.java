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
    String name,
    Object bean,
    Method invocable,
    ResolvableType parameter,
    ResolvableType result,
    boolean suspends) {

  static BeanMethod of(
      ConfigurableListableBeanFactory beans,
      String beanName,
      Supplier<Object> instance,
      Class<?> type,
      Method method,
      int mostParameters) {
    // Kotlin adds a parameter to a suspend function.
    int parameters =
        method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
    if (parameters == 0 || parameters > mostParameters) {
      throw new ConfigurationException(
          "It has " + parameters + " parameters.",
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
        ResolvableType.forMethodReturnType(method, type),
        KotlinDetector.isSuspendingFunction(method));
  }

  /** Returns this, unless its work may go on after it has returned. */
  BeanMethod requireBlocking() {
    if (suspends || Awaiting.isAsynchronous(result.toClass())) {
      throw new ConfigurationException(
          (suspends ? "It is a suspend function" : "It returns " + result.toClass().getSimpleName())
              + ", as only a handler may: its reads on other threads could not be tracked.",
          "Wait inside the method, with runBlocking, block() or join(). Its thread may block.");
    }
    return this;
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
  static <E extends Throwable> RuntimeException unchecked(Throwable thrown) throws E {
    throw (E) thrown;
  }
}
