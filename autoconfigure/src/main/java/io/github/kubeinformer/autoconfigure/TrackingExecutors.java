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
 * Has each of the application's Spring executors carry a run into the tasks that the run gives it,
 * so that their reads are tracked. An executor keeps the decorator that it has.
 */
final class TrackingExecutors implements BeanPostProcessor {

  /** These have a setter for it, and no getter. */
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
