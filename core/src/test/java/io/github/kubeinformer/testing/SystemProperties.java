package io.github.kubeinformer.testing;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/** Sets system properties until it is closed, for one test at a time. */
public final class SystemProperties implements AutoCloseable {

  private static final ReentrantLock TURN = new ReentrantLock();

  private final Map<String, String> before = new HashMap<>();

  public SystemProperties(Map<String, String> properties) {
    TURN.lock();
    properties.forEach((name, value) -> before.put(name, System.setProperty(name, value)));
  }

  @Override
  public void close() {
    before.forEach((name, value) -> System.getProperties().compute(name, (key, ours) -> value));
    TURN.unlock();
  }
}
