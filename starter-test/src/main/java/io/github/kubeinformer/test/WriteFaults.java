package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.faults.Baseline;
import io.github.kubeinformer.internal.faults.Fault;
import io.github.kubeinformer.internal.faults.ObjectName;
import io.github.kubeinformer.internal.faults.Recording;
import io.github.kubeinformer.internal.faults.Write;
import io.github.kubeinformer.internal.requests.Answer;
import io.github.kubeinformer.internal.requests.ApiCall;
import io.github.kubeinformer.internal.requests.ApplicationRequests;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Records the writes of the application's calls in one run of a fault test, and lets the fault
 * strike at one of them. Thread-safe.
 */
final class WriteFaults implements ApplicationRequests.Interference {
  /**
   * Ends a call where it stands. It is an error, so that the application's handling of exceptions
   * does not run.
   */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1;

    Crash() {
      super("@FaultTest has crashed the application here.");
    }
  }

  private final Harness harness;
  private final Fault fault;
  private final @Nullable Baseline baseline;
  private final Recording recording;
  private final Thread test = Thread.currentThread();
  private final Set<ObjectName> leases = ConcurrentHashMap.newKeySet();

  // Guarded by this, which is held during each write, so that a fault strikes once.
  private final List<String> changes = new ArrayList<>();
  private volatile OptionalLong firstTimerAfterStrike = OptionalLong.empty();
  private final AtomicBoolean down = new AtomicBoolean();

  /** Make it on the test's thread. A run with no fault has no baseline. */
  WriteFaults(Harness harness, Fault fault, @Nullable Baseline baseline, Recording recording) {
    this.harness = harness;
    this.fault = fault;
    this.baseline = baseline;
    this.recording = recording;
  }

  @Override
  public Optional<Answer> answer(ApiCall call, Supplier<Answer> server) {
    if (!call.isWrite() || !isOfACall(call)) {
      return Optional.empty();
    }
    Answer answer = send(call, server);
    // What the application does next then depends on no race between a reply and an event.
    harness.settling.awaitCaches();
    return Optional.of(answer);
  }

  /** Returns the order of the first timer that was set after the fault struck, if it has. */
  OptionalLong firstTimerAfterStrike() {
    return firstTimerAfterStrike;
  }

  boolean hasCrashed() {
    return firstTimerAfterStrike.isPresent()
        && fault instanceof Fault.AtWrite it
        && it.mishap() == Fault.Mishap.CRASH;
  }

  /**
   * Lets the application write again. Returns whether it was down, in which case its handlers are
   * still held.
   */
  boolean comeUp() {
    return down.getAndSet(false);
  }

  boolean hasWrittenLease(ObjectName lease) {
    return leases.contains(lease);
  }

  /** Says what the application's writes have changed since the last call. */
  synchronized List<String> takeChanges() {
    List<String> taken = List.copyOf(changes);
    changes.clear();
    return taken;
  }

  /** A call may hand a write to another thread. Elections go on beside the calls. */
  private boolean isOfACall(ApiCall call) {
    Turns turns = harness.activity.turns;
    String resource = call.path().resource();
    return !Snapshots.isEvents(resource)
        && (turns.isInCall()
            || (turns.isAnyCalling()
                && !Thread.currentThread().equals(test)
                && !resource.equals(Snapshots.LEASES)));
  }

  private synchronized Answer send(ApiCall call, Supplier<Answer> server) {
    if (down.get()) {
      throw new Crash();
    }
    String kind =
        harness
            .clusters
            .get(call.cluster())
            .server()
            .catalog()
            .find(call.path().apiVersion(), call.path().plural())
            .map(ResourceType::kind)
            .orElse(call.path().resource());
    Write write = Write.of(call, kind);
    Fault.Mishap mishap =
        fault instanceof Fault.AtWrite at
                && firstTimerAfterStrike.isEmpty()
                && requireNonNull(baseline).isPlaceOf(at, write, recording)
            ? at.mishap()
            : null;
    if (mishap == Fault.Mishap.REFUSAL) {
      recording.wrote(write, false, "(500)");
      strike("The server has refused that write, and stored nothing.");
      return Answer.internalError("@FaultTest has refused this write.");
    }
    Answer answer = server.get();
    recording.wrote(write, answer.isSuccess(), answer.isSuccess() ? "" : "(" + answer.code() + ")");
    if (!answer.isSuccess()) {
      return answer;
    }
    noteOutcome(call, write.object(), answer.json());
    if (mishap == Fault.Mishap.LOST_REPLY) {
      strike("The server has stored that write, but the application gets an error.");
      // The API server answers so when etcd is slow. After no answer at all, the engine would wait
      // in real time.
      return Answer.internalError("@FaultTest has lost the reply to this write.");
    } else if (mishap == Fault.Mishap.CRASH) {
      strike("The application crashes here, and starts again.");
      harness.activity.holdHandlers();
      down.set(true);
      // This drops the queues, so that the running workers take no further object.
      harness.controls.get().ifPresent(TestControls::restartHandlers);
      throw new Crash();
    }
    return answer;
  }

  private void strike(String words) {
    recording.remark(words);
    firstTimerAfterStrike = OptionalLong.of(harness.activity.timers.nextOrder());
  }

  private void noteOutcome(ApiCall call, ObjectName target, JsonNode reply) {
    if (target.resource().equals(Snapshots.LEASES)) {
      leases.add(target);
    }
    if (call.verb().equals("deletecollection")) {
      reply.path("items").forEach(item -> noteDeletion(target, item));
    } else if (call.verb().equals("delete")) {
      noteDeletion(target, reply);
    } else if (reply.path("kind").asString("").equals(target.kind())) {
      ObjectName name =
          ObjectName.of(
              target.cluster(), target.resource(), target.kind(), target.namespace(), reply);
      recording
          .saw(new Recording.State(name, reply))
          .ifPresent(change -> changes.add(name + " " + change));
    }
  }

  /** The reply is the object or a Status. To delete what is already going changes nothing. */
  private void noteDeletion(ObjectName target, JsonNode reply) {
    String uid = reply.at("/details/uid").asString(reply.at("/metadata/uid").asString(""));
    if (recording
        .last(uid)
        .filter(state -> state.json().path("metadata").has("deletionTimestamp"))
        .isEmpty()) {
      changes.add(target + " is deleted");
    }
  }
}
