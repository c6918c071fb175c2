package io.github.kubeinformer.autoconfigure.handler;

import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.text.Mistake;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.event.EventListener;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/**
 * Finds the methods with one of our annotations, and registers them.
 *
 * <p>Not public API. It is outside {@code internal} because it needs the bean factory.
 */
public final class AnnotatedMethods implements SmartInitializingSingleton {

  private final ConfigurableListableBeanFactory beans;
  private final DeclaredInformers informers;
  private final Attributes attributes;

  /** {@code periods} reads a duration as the settings do. */
  public AnnotatedMethods(
      ConfigurableListableBeanFactory beans,
      List<CachedInformer<?>> informers,
      Function<String, Duration> periods) {
    this.beans = beans;
    this.informers = new DeclaredInformers(informers);
    this.attributes = new Attributes(beans, periods);
  }

  @Override
  public void afterSingletonsInstantiated() {
    candidates(beans)
        .forEach(
            (name, type) -> {
              register(
                  name,
                  type,
                  InformerIndex.class,
                  (method, index) -> IndexMethods.register(method, index, informers));
              register(
                  name,
                  type,
                  InformerHandler.class,
                  (method, handler) ->
                      HandlerMethods.register(
                          method,
                          handler,
                          attributes.period("resync", handler.resync()),
                          informers));
              registerReconcilers(name, type);
              find(type, EventListener.class, failure -> {})
                  .forEach(
                      (method, listener) -> SilentMethods.warnOfListener(type, method, listener));
            });
  }

  /** Returns every annotated method of the beans. */
  public static Stream<Method> in(ConfigurableListableBeanFactory beans) {
    return candidates(beans).values().stream().flatMap(AnnotatedMethods::in);
  }

  /** Returns every annotated method of a class. */
  public static Stream<Method> in(Class<?> type) {
    return Stream.of(
            InformerIndex.class,
            InformerHandler.class,
            InformerReconciler.class,
            InformerFinalizer.class)
        .flatMap(annotation -> find(type, annotation, failure -> {}).keySet().stream());
  }

  private static Map<String, Class<?>> candidates(ConfigurableListableBeanFactory beans) {
    Map<String, Class<?>> types = new LinkedHashMap<>();
    for (String name : beans.getBeanNamesForType(Object.class)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
      if (type != null && !type.getName().startsWith("org.springframework.")) {
        types.put(name, type);
      }
    }
    return types;
  }

  private void registerReconcilers(String bean, Class<?> type) {
    ReconcilerMethods methods = new ReconcilerMethods(informers, attributes);
    boolean hasFinalizers = register(bean, type, InformerFinalizer.class, methods::addFinalizer);
    register(bean, type, InformerReconciler.class, methods::addReconciler);
    if (hasFinalizers) {
      register(
          bean, type, InformerFinalizer.class, (method, finalizer) -> methods.checkUsed(method));
    }
  }

  /** Returns whether there was any such method. */
  private <A extends Annotation> boolean register(
      String bean, Class<?> type, Class<A> annotation, BiConsumer<BeanMethod, A> registration) {
    int mostParameters =
        annotation == InformerReconciler.class || annotation == InformerFinalizer.class ? 2 : 1;
    Map<Method, A> methods =
        find(
            type,
            annotation,
            failure -> SilentMethods.reportUninspectable(type, annotation, failure));
    methods.forEach(
        (method, found) -> {
          try {
            registration.accept(BeanMethod.of(beans, bean, type, method, mostParameters), found);
          } catch (IllegalArgumentException refusal) {
            throw Mistake.of(refusal)
                .at(
                    "@"
                        + annotation.getSimpleName()
                        + " "
                        + ClassUtils.getUserClass(type).getName()
                        + "."
                        + method.getName());
          }
        });
    return !methods.isEmpty();
  }

  private static <A extends Annotation> Map<Method, A> find(
      Class<?> type, Class<A> annotation, Consumer<Throwable> ifUninspectable) {
    if (!AnnotationUtils.isCandidateClass(type, annotation)) {
      return Map.of();
    }
    try {
      MethodIntrospector.MetadataLookup<A> lookup =
          method -> AnnotatedElementUtils.findMergedAnnotation(method, annotation);
      return MethodIntrospector.selectMethods(type, lookup);
    } catch (IllegalStateException unresolvable) {
      ifUninspectable.accept(unresolvable);
      return Map.of();
    }
  }
}
