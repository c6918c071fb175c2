package io.github.kubeinformer.autoconfigure.web;

import io.github.kubeinformer.InformerNotSyncedException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/** What both web stacks share. */
final class NotSynced {
  static final String RETRY_AFTER_SECONDS = "1";

  /** A chain of causes may be a circle. */
  private static final int DEEPEST_CAUSE = 20;

  private NotSynced() {}

  /** Finds the early read behind a failure, unless the application has given that a status. */
  static Optional<Throwable> behind(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(DEEPEST_CAUSE)
        .takeWhile(cause -> !hasStatus(cause))
        .filter(InformerNotSyncedException.class::isInstance)
        .findFirst();
  }

  private static boolean hasStatus(Throwable failure) {
    return failure instanceof ErrorResponse
        || AnnotatedElementUtils.hasAnnotation(failure.getClass(), ResponseStatus.class);
  }
}
