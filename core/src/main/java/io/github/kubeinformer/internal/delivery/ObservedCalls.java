package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.support.Text;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Makes each call of one handler's method within its observation and its logging context. */
public record ObservedCalls(InformerId informer, String handler, Supplier<CallObserver> observer) {

  private static final String HANDLER = "informerHandler";
  private static final String KEY = "informerKey";
  private static final String CLUSTER = "informerCluster";

  public void make(CallObserver.Call call, Job.Invocation method) throws Exception {
    MDC.put(HANDLER, Text.printable(handler));
    ObjectId object = call.object();
    if (object != null) {
      MDC.put(KEY, Text.printable(object.key()));
      MDC.put(CLUSTER, object.cluster());
    }
    try {
      observe(call, method);
    } finally {
      MDC.remove(HANDLER);
      MDC.remove(KEY);
      MDC.remove(CLUSTER);
    }
  }

  private void observe(CallObserver.Call call, Job.Invocation method) throws Exception {
    Consumer<@Nullable Throwable> end = observer.get().begin(informer, handler, call);
    try {
      method.run();
    } catch (Throwable thrown) {
      end.accept(thrown);
      throw thrown;
    }
    end.accept(null);
  }
}
