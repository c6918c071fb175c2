package io.github.kubeinformer.internal.engine;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Counts allocated bytes, which unlike time do not depend on how busy the machine is. */
final class Allocation {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private Allocation() {}

  /** Leaves out a first run, which may load classes and build indexes. */
  static long of(Runnable work) {
    work.run();
    return ofFirst(work);
  }

  static long ofFirst(Runnable work) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    work.run();
    return THREADS.getCurrentThreadAllocatedBytes() - before;
  }
}
