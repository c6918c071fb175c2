package io.github.kubeinformer.test;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.CloseableInformerFleet;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.support.Text;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Makes the beans that have handler or reconciler methods anew, as a restart does.
 *
 * <p>Spring builds a new instance, and its fields are copied into the old one. The test and the
 * beans that stay hold the old one, and must go on seeing what the handlers do.
 */
final class BeanRenewal implements BeanPostProcessor, ApplicationListener<ApplicationEvent> {
  private static final String COPY = "#renewed";

  private final DefaultListableBeanFactory beans;

  /** The beans that Spring has built, which a mock is not among. */
  private final Set<String> built = Collections.synchronizedSet(new LinkedHashSet<>());

  private final List<ApplicationEvent> startUp = new CopyOnWriteArrayList<>();
  private @Nullable List<String> withHandlers;

  BeanRenewal(DefaultListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    built.add(name);
    return bean;
  }

  @Override
  public void onApplicationEvent(ApplicationEvent event) {
    if (event instanceof ContextRefreshedEvent
        || event instanceof ApplicationStartedEvent
        || event instanceof ApplicationReadyEvent) {
      startUp.add(event);
    }
  }

  /**
   * Call it on the test's thread, while no handler runs. The supplier gives all of the
   * application's handlers.
   */
  void renew(Supplier<List<Handler>> handlers) {
    if (withHandlers == null) {
      withHandlers = List.copyOf(built).stream().filter(this::hasHandlers).toList();
    }
    for (String name : withHandlers) {
      try {
        renew(name, handlers);
      } catch (Exception failure) {
        throw new IllegalStateException(
            "@FaultTest cannot make the bean "
                + Text.quoted(name)
                + " anew. Move what it can do only once to another bean.",
            failure);
      }
    }
  }

  private void renew(String name, Supplier<List<Handler>> handlers) throws Exception {
    Object bean = target(beans.getBean(name));
    List<Field> fields = fieldsOf(bean);
    // A record cannot be given new ones, and so keeps these.
    for (Object held : bean.getClass().isRecord() ? Set.of() : heldBy(bean, fields)) {
      if (held instanceof Subscription
          || held instanceof CloseableInformer
          || held instanceof CloseableInformerFleet
          || isView(held)) {
        ((AutoCloseable) held).close();
      }
    }
    Set<Object> earlier = heldBy(bean, fields);
    List<Handler> before = handlers.get();
    Object fresh = build(name);
    for (Field field : fields) {
      if (bean.getClass().isRecord()) {
        refill(field.get(bean), field.get(fresh));
      } else {
        field.set(bean, field.get(fresh));
      }
    }
    start(bean);
    Set<Object> now = heldBy(bean, fields);
    earlier.stream()
        .filter(it -> !now.contains(it))
        .filter(ExecutorService.class::isInstance)
        .forEach(pool -> ((ExecutorService) pool).shutdownNow());
    // A subscription that the bean keeps no hold of is still there from its first start.
    handlers.get().stream()
        .filter(
            it ->
                !before.contains(it)
                    && it.plan().view().isEmpty()
                    && !now.contains(it)
                    && before.stream().anyMatch(old -> old.target().equals(it.target())))
        .forEach(Handler::close);
  }

  private Object build(String name) {
    RootBeanDefinition copy =
        ((RootBeanDefinition) beans.getMergedBeanDefinition(name)).cloneBeanDefinition();
    copy.setScope(BeanDefinition.SCOPE_PROTOTYPE);
    copy.setAutowireCandidate(false);
    beans.registerBeanDefinition(name + COPY, copy);
    try {
      Object fresh = beans.getBean(name + COPY);
      // The old instance's schedules go on.
      beans
          .getBeanProvider(ScheduledAnnotationBeanPostProcessor.class)
          .forEach(it -> it.postProcessBeforeDestruction(fresh, name + COPY));
      return target(fresh);
    } finally {
      beans.removeBeanDefinition(name + COPY);
    }
  }

  /** Does what Spring Boot does for a singleton after it has built it. */
  @SuppressWarnings("unchecked") // The listener's type of event is checked first.
  private void start(Object bean) throws Exception {
    if (bean instanceof SmartInitializingSingleton singleton) {
      singleton.afterSingletonsInstantiated();
    }
    if (bean instanceof SmartLifecycle lifecycle
        && lifecycle.isAutoStartup()
        && !lifecycle.isRunning()) {
      lifecycle.start();
    }
    for (ApplicationEvent event : startUp) {
      if (event instanceof ApplicationReadyEvent ready) {
        run(bean, ready.getArgs());
      }
      if (bean instanceof ApplicationListener<?> listener
          && ResolvableType.forInstance(bean)
              .as(ApplicationListener.class)
              .getGeneric()
              .isInstance(event)) {
        ((ApplicationListener<ApplicationEvent>) listener).onApplicationEvent(event);
      }
      for (Method method :
          ReflectionUtils.getUniqueDeclaredMethods(bean.getClass(), it -> listensTo(it, event))) {
        ReflectionUtils.makeAccessible(method);
        ReflectionUtils.invokeMethod(
            method, bean, Arrays.copyOf(new Object[] {event}, method.getParameterCount()));
      }
    }
  }

  private static void run(Object bean, String[] arguments) throws Exception {
    if (bean instanceof ApplicationRunner runner) {
      runner.run(new DefaultApplicationArguments(arguments));
    }
    if (bean instanceof CommandLineRunner runner) {
      runner.run(arguments);
    }
  }

  private static boolean listensTo(Method method, ApplicationEvent event) {
    EventListener listener =
        AnnotatedElementUtils.findMergedAnnotation(method, EventListener.class);
    return listener != null
        && Stream.of(
                listener.classes().length > 0 ? listener.classes() : method.getParameterTypes())
            .anyMatch(type -> type.isInstance(event));
  }

  private boolean hasHandlers(String name) {
    Object bean = beans.containsBeanDefinition(name) ? beans.getSingleton(name) : null;
    return bean != null
        && AnnotatedMethods.in(target(bean).getClass())
            .anyMatch(
                method ->
                    AnnotatedElementUtils.hasAnnotation(method, InformerHandler.class)
                        || AnnotatedElementUtils.hasAnnotation(method, InformerReconciler.class));
  }

  /** Returns what the fields hold, directly or in a collection, unless it is a bean. */
  private Set<Object> heldBy(Object bean, List<Field> fields) {
    Set<Object> held = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Field field : fields) {
      Object value = ReflectionUtils.getField(field, bean);
      held.add(value);
      if (value instanceof Collection<?> several) {
        held.addAll(several);
      } else if (value instanceof Map<?, ?> several && !isView(value)) {
        held.addAll(several.values());
      }
    }
    Stream.of(beans.getSingletonNames()).map(beans::getSingleton).forEach(held::remove);
    return held;
  }

  /** The JVM lets nobody set a record's fields, so what they hold gets the new content. */
  @SuppressWarnings("unchecked") // Both have come from the same field.
  private static void refill(@Nullable Object old, @Nullable Object fresh) {
    if (isView(old) || Objects.equals(old, fresh)) {
      return;
    }
    if (old instanceof Map<?, ?> map && fresh instanceof Map<?, ?> content) {
      map.clear();
      ((Map<Object, Object>) map).putAll(content);
    } else if (old instanceof Collection<?> collection && fresh instanceof Collection<?> content) {
      collection.clear();
      ((Collection<Object>) collection).addAll(content);
    } else if (old instanceof AtomicReference<?> reference
        && fresh instanceof AtomicReference<?> content) {
      ((AtomicReference<Object>) reference).set(content.get());
    } else if (old instanceof AtomicInteger number && fresh instanceof AtomicInteger content) {
      number.set(content.get());
    } else if (old instanceof AtomicLong number && fresh instanceof AtomicLong content) {
      number.set(content.get());
    } else if (old instanceof AtomicBoolean flag && fresh instanceof AtomicBoolean content) {
      flag.set(content.get());
    }
  }

  private static boolean isView(@Nullable Object value) {
    return value instanceof InformerView || value instanceof DerivedView;
  }

  private static List<Field> fieldsOf(Object bean) {
    List<Field> fields = new ArrayList<>();
    ReflectionUtils.doWithFields(
        ClassUtils.getUserClass(bean),
        fields::add,
        field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible());

    return fields;
  }

  private static Object target(Object bean) {
    Object behind = AopProxyUtils.getSingletonTarget(bean);
    return behind == null ? bean : target(behind);
  }
}
