package io.github.kubeinformer.internal.realserver;

import io.github.kubeinformer.controlplane.ControlPlane;
import io.github.kubeinformer.internal.testcluster.Calls;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.util.Assert;

/**
 * A control plane that lasts for the JVM, and that one cluster uses at a time. Spring stops a
 * cached context before it turns to another, so one is enough unless contexts run side by side.
 * Thread-safe.
 */
final class SharedPlane {
  private static final List<String> FLAGS =
      List.of(
          // Lists and watches then come straight from etcd, and never lag.
          "--watch-cache=false",
          // It adds finalizers that only a controller would remove.
          "--disable-admission-plugins=StorageObjectInUseProtection");

  /** Guarded by the class. */
  private static final List<SharedPlane> STARTED = new ArrayList<>();

  final ControlPlane servers;

  final Calls calls;
  final Inventory inventory;

  // Guarded by the class.
  private Object user;
  private boolean inUse = true;

  // Guarded by this.
  private long compacted;

  private SharedPlane(Object user) {
    this.user = user;
    try {
      servers = new ControlPlane(FLAGS);
      // After the contexts have closed, so that they can still give up their Leases.
      servers.leaveStoppingTo(SpringApplication.getShutdownHandlers()::add);
      servers.start();
      servers.shortcoming().ifPresent(LoggerFactory.getLogger(SharedPlane.class)::warn);
    } catch (IOException | GeneralSecurityException failure) {
      throw new IllegalStateException("Cannot start etcd and kube-apiserver.", failure);
    }
    calls = new Calls(servers.admin);
    inventory = new Inventory(servers.storage, calls);
  }

  static synchronized SharedPlane claim(Object user) {
    for (SharedPlane plane : STARTED) {
      if (!plane.inUse) {
        plane.reclaim(user);
        return plane;
      }
    }
    SharedPlane plane = new SharedPlane(user);
    STARTED.add(plane);
    return plane;
  }

  /** Returns whether another has used it meanwhile. */
  boolean reclaim(Object claimant) {
    synchronized (SharedPlane.class) {
      boolean changesHands = !user.equals(claimant);
      Assert.state(
          !changesHands || !inUse,
          "Another test's application is running on this one's API server. Run the test classes"
              + " that use a real server one after another.");
      user = claimant;
      inUse = true;
      return changesHands;
    }
  }

  /** Only its user calls this. etcd refuses to be asked twice for one version. */
  synchronized void forgetBefore(long version) {
    if (version > compacted) {
      servers.storage.compact(version);
      compacted = version;
    }
  }

  void release(Object claimant) {
    synchronized (SharedPlane.class) {
      inUse &= !user.equals(claimant);
    }
  }
}
