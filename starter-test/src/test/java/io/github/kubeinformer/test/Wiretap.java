package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.requests.ApiCall;
import io.github.kubeinformer.internal.requests.ApplicationRequests;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.springframework.beans.factory.BeanFactory;

/** Hears each write that the application sends, even one that changes nothing. */
public final class Wiretap implements AutoCloseable {

  private final Harness harness;
  private final List<ApiCall> writes = new CopyOnWriteArrayList<>();
  private volatile Consumer<ApiCall> beforeEachWrite = call -> {};

  public Wiretap(BeanFactory beans) {
    harness = beans.getBean(Harness.class);
    harness.requests.interfere(
        (call, server) -> {
          if (call.isWrite() && !call.path().plural().equals("leases")) {
            beforeEachWrite.accept(call);
            writes.add(call);
          }
          return Optional.empty();
        });
  }

  /** Lets somebody else be quicker than the application's next write. */
  public void beforeNextWrite(Runnable action) {
    AtomicReference<Runnable> once = new AtomicReference<>(action);
    beforeEachWrite(call -> once.getAndSet(() -> {}).run());
  }

  public void beforeEachWrite(Consumer<ApiCall> action) {
    beforeEachWrite = action;
  }

  public List<ApiCall> calls() {
    return List.copyOf(writes);
  }

  /** Returns the writes since the last call, each like "patch racks/a/status". */
  public List<String> take() {
    List<ApiCall> taken = calls();
    writes.removeAll(taken);
    return taken.stream()
        .map(call -> call.verb() + " " + call.url().replaceFirst(".*?/v1/(namespaces/[^/]+/)?", ""))
        .toList();
  }

  /** Returns what the application writes when it starts again, with new beans. */
  public List<String> ofRestart() {
    harness.settling.await();
    take();
    harness.beans.renew(harness.controls.get().orElseThrow()::handlers);
    harness.failures.forget();
    harness.settling.await();
    return take();
  }

  @Override
  public void close() {
    harness.requests.interfere(ApplicationRequests.Interference.NONE);
  }
}
