package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.time.Instant;
import java.util.Optional;

/**
 * A failure, in words for an operator.
 *
 * @param forbidden the server answered 403
 * @param absence the resource is not served
 */
public record Problem(
    Stage stage,
    Optional<String> namespace,
    String message,
    String cure,
    Instant since,
    boolean forbidden,
    boolean absence)
    implements InformerProblem {

  private static final String NETWORK =
      "Check that the API server is up, and the network between here and it.";
  private static final String PROXY =
      "Check any proxy or load balancer in front of the API server.";

  /** The subject is what was asked for, such as "pods in namespace 'shop'". */
  static Problem of(Stage stage, Object subject, String namespace, Failure failure, Instant since) {
    String action =
        switch (stage) {
              case DISCOVERY -> "discover ";
              case LIST -> "list ";
              case WATCH -> "watch ";
            }
            + subject;
    String cannot = "Cannot " + action + ": ";
    Words words =
        switch (failure.kind()) {
          case REFUSED -> refusal(stage, action, failure);
          case BROKEN ->
              new Words(cannot + "the connection failed (" + failure.detail() + ").", NETWORK);
          case SILENT -> new Words(cannot + "the connection went silent.", NETWORK);
          case MALFORMED -> new Words(cannot + "the server sent " + failure.detail() + ".", PROXY);
          case CLOSED_AT_ONCE -> new Words(cannot + "each watch is closed at once.", PROXY);
          case NOT_SERVED ->
              new Words(
                  "The server does not serve " + subject + ".",
                  "Install its CustomResourceDefinition, or correct the resource's name.");
          case WRONG_SCOPE ->
              new Words(
                  cannot
                      + "its objects have namespaces, but its class says that it is"
                      + " cluster-scoped.",
                  "Have the class implement io.fabric8.kubernetes.api.model.Namespaced.");
          case INTERNAL ->
              new Words(cannot + "an unexpected error occurred.", "See the error in the log.");
        };
    return new Problem(
        stage,
        Optional.of(namespace).filter(name -> !name.isEmpty()),
        words.message(),
        words.cure(),
        since,
        failure.code() == 403,
        failure.kind() == Failure.Kind.NOT_SERVED);
  }

  /** A mistake in the settings that only discovery could reveal. */
  public static Problem of(Mistake mistake, Instant since) {
    return new Problem(
        Stage.DISCOVERY,
        Optional.empty(),
        mistake.description(),
        mistake.cure(),
        since,
        false,
        false);
  }

  private record Words(String message, String cure) {}

  private static Words refusal(Stage stage, String action, Failure failure) {
    String cannot = "Cannot " + action + ": ";
    String code = " (" + failure.code() + ").";
    return switch (failure.code()) {
      case 400, 422 ->
          new Words(
              cannot
                  + "the server rejects the request"
                  + code
                  + (failure.detail().isEmpty()
                      ? ""
                      : " It says " + Text.quoted(failure.detail()) + "."),
              "Check the informer's selectors.");
      case 401 ->
          new Words(
              cannot + "the server rejects the credentials" + code,
              "Renew the token or certificate; it is read again at each try.");
      case 403 ->
          new Words(
              "May not " + action + code,
              stage == Stage.DISCOVERY
                  ? "Check that this application's requests carry its credentials."
                  : "Grant list and watch on it to this application's service account.");
      case 404 ->
          new Words(
              cannot + "not found, though not known to be absent" + code,
              "If it lasts, check the resource's name and scope. " + PROXY);
      case 410 ->
          new Words(
              cannot + "the version expires before it can be used" + code,
              "If it lasts, narrow the informer or give the application more CPU.");
      case 429 ->
          new Words(
              cannot + "the server asks for patience" + code,
              "If it lasts, check the server's load and this application's FlowSchema.");
      default ->
          new Words(
              cannot + "the server answers with an error" + code,
              "Check the API server's health. " + PROXY);
    };
  }

  @Override
  public String toString() {
    return message + " " + cure;
  }
}
