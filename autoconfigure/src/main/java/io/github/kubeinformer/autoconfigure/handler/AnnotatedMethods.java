package io.github.kubeinformer.autoconfigure.handler;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.InformerFilter;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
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
  private final UnfinishedBeans unfinished;
  private final IndexMethods indexes;
  private volatile boolean complete;

  /** {@code periods} reads a duration as the settings do. */
  public AnnotatedMethods(
      ConfigurableListableBeanFactory beans,
      UnfinishedBeans unfinished,
      List<SharedInformer<?>> informers,
      Function<String, Duration> periods) {
    this.beans = beans;
    this.informers = new DeclaredInformers(informers);
    this.attributes = new Attributes(beans, periods);
    this.unfinished = unfinished;
    this.indexes = new IndexMethods(this.informers);
    informers.forEach(informer -> informer.whenIndexIsUnknown(this::registerEarly));
  }

  /**
   * Registers an index that is read before all beans are ready. The other indexes wait, since their
   * methods may rely on their beans being ready.
   */
  private void registerEarly(String wanted) {
    if (!complete) {
      candidates(beans)
          .forEach(
              (name, type) ->
                  find(type, InformerIndex.class, failure -> {})
                      .forEach(
                          (method, index) -> {
                            if (Text.relaxed(IndexMethods.nameOf(method, index))
                                .equals(Text.relaxed(wanted))) {
                              register(name, type, method, index, indexes::register);
                            }
                          }));
    }
  }

  /**
   * Returns a declared informer, whose index methods are found even before the context is complete.
   */
  public Object informer(String name) {
    SharedInformer<?> informer = informers.find(name, HasMetadata.class, UnaryOperator.identity());
    return informer.isFleet() ? informer.asFleet() : informer.members().get(0);
  }

  @Override
  public void afterSingletonsInstantiated() {
    candidates(beans)
        .forEach(
            (name, type) -> {
              register(name, type, InformerIndex.class, indexes::register);
              register(
                  name,
                  type,
                  InformerHandler.class,
                  (method, handler) ->
                      HandlerMethods.register(method, handler, attributes, informers));
              registerReconcilers(name, type);
              find(type, EventListener.class, failure -> {})
                  .forEach(
                      (method, listener) -> SilentMethods.warnOfListener(type, method, listener));
            });
    complete = true;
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
            InformerFinalizer.class,
            InformerFilter.class)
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
    boolean hasFilters =
        register(bean, type, InformerFilter.class, (method, filter) -> methods.addFilter(method));
    register(bean, type, InformerReconciler.class, methods::addReconciler);
    if (hasFilters) {
      register(bean, type, InformerFilter.class, (method, filter) -> methods.checkUsed(method));
    }
    if (hasFinalizers) {
      register(
          bean, type, InformerFinalizer.class, (method, finalizer) -> methods.checkUsed(method));
    }
  }

  /** Registers a bean's methods with one annotation, and returns whether it has any. */
  private <A extends Annotation> boolean register(
      String bean, Class<?> type, Class<A> annotation, BiConsumer<BeanMethod, A> registration) {

    Map<Method, A> methods =
        find(
            type,
            annotation,
            failure -> SilentMethods.reportUninspectable(type, annotation, failure));
    methods.forEach((method, found) -> register(bean, type, method, found, registration));
    return !methods.isEmpty();
  }

  private <A extends Annotation> void register(
      String bean,
      Class<?> type,
      Method method,
      A annotation,
      BiConsumer<BeanMethod, A> registration) {
    int mostParameters =
        annotation instanceof InformerReconciler || annotation instanceof InformerFinalizer ? 2 : 1;
    Supplier<Object> instance = () -> unfinished.find(bean).orElseGet(() -> beans.getBean(bean));
    try {
      BeanMethod found = BeanMethod.of(beans, bean, instance, type, method, mostParameters);
      registration.accept(
          annotation instanceof InformerHandler ? found : found.requireBlocking(), annotation);
    } catch (IllegalArgumentException refusal) {
      throw ConfigurationException.of(refusal)
          .at(
              "@"
                  + annotation.annotationType().getSimpleName()
                  + " "
                  + ClassUtils.getUserClass(type).getName()
                  + "."
                  + method.getName());
    }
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
