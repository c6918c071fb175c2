package io.github.kubeinformer.autoconfigure.handler;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Knows the beans whose initialization is under way, which the bean factory does not hand out.
 *
 * <p>Not public API.
 */
public final class UnfinishedBeans implements BeanPostProcessor {

  private final Map<String, Object> byName = new ConcurrentHashMap<>();

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    byName.put(name, bean);
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    byName.remove(name);
    return bean;
  }

  Optional<Object> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }
}
