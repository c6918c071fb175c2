package io.github.kubeinformer.testing;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.api.extension.TestInstancePreConstructCallback;

/**
 * Lets one test or server start at a time, and only while the machine has time to spare. Tests that
 * wait then overlap on any machine, and a slow one does not push them past their deadlines.
 */
public final class Admission implements TestInstancePreConstructCallback {
  private static final ReentrantLock LINE = new ReentrantLock(true);
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final Duration SAMPLE = Duration.ofMillis(12);
  private static final Duration PAUSE = Duration.ofMillis(150);

  /** On a machine that others keep busy, tests still start at this pace. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(8);

  @Override
  public void preConstructTestInstance(TestInstanceFactoryContext factory, ExtensionContext test) {
    await();
  }

  static void await() {
    LINE.lock();
    try {
      long began = System.nanoTime();
      do {
        LockSupport.parkNanos(PAUSE.toNanos());
      } while (shareOfACore() < 0.5 && System.nanoTime() - began < LONGEST_WAIT.toNanos());
    } finally {
      LINE.unlock();
    }
  }

  private static double shareOfACore() {
    long began = System.nanoTime();
    long until = THREADS.getCurrentThreadCpuTime() + SAMPLE.toNanos();
    while (THREADS.getCurrentThreadCpuTime() < until) {
      Thread.onSpinWait();
    }
    return (double) SAMPLE.toNanos() / (System.nanoTime() - began);
  }
}
