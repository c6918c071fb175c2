package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Decorates the application's Spring executors, so that reads in a task count for the reconciler
 * run that submitted the task. An executor's own decorator still applies. Nothing is changed until
 * the first call whose reads are tracked, so an application that only reads and handles is left
 * alone.
 */
final class TrackingExecutors implements BeanPostProcessor {

  /** The field that holds an executor's decorator. It has a setter but no getter. */
  static final String DECORATOR = "taskDecorator";

  static final List<Class<?>> TYPES =
      List.of(
          ThreadPoolTaskExecutor.class,
          ThreadPoolTaskScheduler.class,
          SimpleAsyncTaskExecutor.class);

  // Guarded by this. The set is weak, since a prototype's instances come and go.
  private final Set<Object> undecorated = Collections.newSetFromMap(new WeakHashMap<>());
  private @Nullable ReadTracking inUse;

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof Engine engine) {
      engine.reads().beforeFirstCall(() -> decorateAll(engine.reads()));
    } else if (TYPES.stream().anyMatch(type -> type.isInstance(bean))) {
      add(bean);
    }
    return bean;
  }

  private synchronized void add(Object executor) {
    undecorated.add(executor);
    if (inUse != null) {
      decorateAll(inUse);
    }
  }

  /** Spring's executors look at their decorator for each task, so they may be running already. */
  private synchronized void decorateAll(ReadTracking reads) {
    inUse = reads;
    for (Object executor : undecorated) {
      DirectFieldAccessor fields = new DirectFieldAccessor(executor);
      TaskDecorator own =
          fields.getPropertyValue(DECORATOR) instanceof TaskDecorator given ? given : task -> task;
      fields.setPropertyValue(
          DECORATOR, (TaskDecorator) task -> reads.carryInto(own.decorate(task)));
    }
    undecorated.clear();
  }
}
