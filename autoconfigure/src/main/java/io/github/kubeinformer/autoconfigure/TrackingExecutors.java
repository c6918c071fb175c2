package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.engine.Engine;
import java.util.List;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Decorates the application's Spring executors, so that reads in a task count for the reconciler
 * run that submitted the task. An executor's own decorator still applies.
 */
final class TrackingExecutors implements BeanPostProcessor {

  /** The field that holds an executor's decorator. It has a setter but no getter. */
  static final String DECORATOR = "taskDecorator";

  static final List<Class<?>> TYPES =
      List.of(
          ThreadPoolTaskExecutor.class,
          ThreadPoolTaskScheduler.class,
          SimpleAsyncTaskExecutor.class);

  /** An executor may be made, and used, before the engine is. */
  private volatile TaskDecorator carrying = task -> task;

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof Engine engine) {
      carrying = engine.reads()::carryInto;
    } else if (TYPES.stream().anyMatch(type -> type.isInstance(bean))) {
      DirectFieldAccessor fields = new DirectFieldAccessor(bean);
      TaskDecorator own =
          fields.getPropertyValue(DECORATOR) instanceof TaskDecorator given ? given : task -> task;
      fields.setPropertyValue(
          DECORATOR, (TaskDecorator) task -> carrying.decorate(own.decorate(task)));
    }
    return bean;
  }
}
