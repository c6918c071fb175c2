package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.Failure;

/** The cause of a failure and its cure, each as a sentence. */
public record Diagnosis(String message, String cure) {
  private static final String NETWORK =
      "Check that the API server is up, and the network between here and it.";
  private static final String PROXY =
      "Check any proxy or load balancer in front of the API server.";
  private static final String UNSUITABLE =
      "An informer needs a resource that can be listed and watched. Read this one with the client"
          + " instead.";
  private static final String LOAD =
      "If it lasts, check the server's load and this application's FlowSchema.";

  static Diagnosis of(InformerProblem.Stage stage, Object subject, Failure failure) {
    if (failure.kind() == Failure.Kind.NOT_SERVED) {
      return new Diagnosis(
          "The server does not serve " + subject + ".",
          failure.detail().isEmpty()
              ? "Install its CustomResourceDefinition, or correct the resource's name."
              : "Its group is served at "
                  + failure.detail()
                  + ". Choose that version, or install a CustomResourceDefinition with this one.");
    }
    String action =
        switch (stage) {
              case DISCOVERY -> "discover ";
              case LIST -> "list ";
              case WATCH -> "watch ";
            }
            + subject;
    if (failure.code() == 403 && !failure.isAnonymous()) {
      return new Diagnosis(
          "May not " + action + failure.answer(),
          stage == InformerProblem.Stage.DISCOVERY
              ? "Check that this application's requests carry its credentials."
              : "Grant list and watch on it to this application's service account.");
    }
    return of(action, failure);
  }

  /**
   * Diagnoses any failure except a missing right, whose cure only the caller knows. The action is a
   * phrase such as "list pods".
   */
  public static Diagnosis of(String action, Failure failure) {
    String cannot = "Cannot " + action + ": ";
    return switch (failure.kind()) {
      case REFUSED -> refusal(cannot, failure);
      case BROKEN ->
          new Diagnosis(cannot + "the connection failed (" + failure.detail() + ").", NETWORK);
      case UNTRUSTED ->
          new Diagnosis(
              cannot + "the server's certificate is not trusted (" + failure.detail() + ").",
              "Check the certificate authority, and that the certificate is for the server's"
                  + " name.");
      case SILENT -> new Diagnosis(cannot + "the connection went silent.", NETWORK);
      case UNANSWERED ->
          new Diagnosis(
              cannot
                  + "the server is up, but has not answered in time. It may be queueing the"
                  + " request by API Priority and Fairness.",
              LOAD);
      case NO_CREDENTIALS -> new Diagnosis(cannot + failure.detail(), failure.cure());
      case OUT_OF_MEMORY ->
          new Diagnosis(
              cannot + "this JVM is out of memory (" + failure.detail() + ").",
              "If that is direct memory, raise -XX:MaxDirectMemorySize: a KubernetesClient bean of"
                  + " the application's own needs about 3 MB for each network thread.");
      case MALFORMED -> new Diagnosis(cannot + "the server sent " + failure.detail() + ".", PROXY);
      case CUT_SHORT ->
          new Diagnosis(cannot + "each watch is closed early, and brings nothing.", PROXY);
      case UNWATCHABLE ->
          new Diagnosis(
              cannot + "its lists have no resourceVersion, so it cannot be watched.", UNSUITABLE);
      case WRONG_SCOPE ->
          new Diagnosis(
              cannot + "its objects have namespaces, but its class says that it is cluster-scoped.",
              "Have the class implement io.fabric8.kubernetes.api.model.Namespaced.");
      case NOT_SERVED, INTERNAL ->
          new Diagnosis(cannot + "an unexpected error occurred.", "See the error in the log.");
    };
  }

  @Override
  public String toString() {
    return message + " " + cure;
  }

  private static Diagnosis refusal(String cannot, Failure failure) {
    String answer = failure.answer();
    if (failure.isAnonymous()) {
      return new Diagnosis(
          cannot + "the server takes this application as anonymous" + answer,
          "Give it credentials: a service account's token, or a user in its kubeconfig.");
    } else if (failure.detail().contains("conversion webhook for ")) {
      return new Diagnosis(
          cannot + "its conversion webhook fails" + answer,
          "Repair the webhook that the CustomResourceDefinition names, or watch the stored"
              + " version.");
    }
    return switch (failure.code()) {
      case 400, 422 ->
          new Diagnosis(
              cannot + "the server rejects the request" + answer,
              "Check the informer's selectors.");
      case 401 ->
          new Diagnosis(
              cannot + "the server rejects the credentials" + answer,
              "Renew the token or certificate; it is read again at each try.");
      case 404 ->
          new Diagnosis(
              cannot + "not found, though not known to be absent" + answer,
              "If it lasts, check the resource's name and scope. " + PROXY);
      case 405 -> new Diagnosis(cannot + "the resource does not support that" + answer, UNSUITABLE);
      case 410 ->
          new Diagnosis(
              cannot + "the version expires before it can be used" + answer,
              "If it lasts, narrow the informer or give the application more CPU.");
      case 429 -> new Diagnosis(cannot + "the server asks for patience" + answer, LOAD);
      default ->
          new Diagnosis(
              cannot + "the server answers with an error" + answer,
              // A message that we know is the server's own, and not a proxy's.
              "Check the API server's health." + (failure.detail().isEmpty() ? " " + PROXY : ""));
    };
  }
}
